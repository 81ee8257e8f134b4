/* Hazards: the unfinished commands that a new use of a replica must wait for. A read waits for
 * earlier writes of its range, and a write for earlier reads too. Each replica records, for each
 * queue and range, the number of the last command that read it and that wrote it.
 *
 * Call these with the context locked. */
#ifndef CORE_MEMORY_HAZARD_H
#define CORE_MEMORY_HAZARD_H

#include "memory/job.h"
#include "queue/queue.h"

/* Whether the queue, and no other, is using the replica: then nothing can conflict. */
static inline bool hazards_only_own(const replica *where, const yoke_queue *queue) {
    return where->usages && where->usages->queue == queue && !where->usages->next;
}

/* Waits until the host, or a transfer, may access the range. It unlocks meanwhile, so the caller
 * has locked the replica's storage. */
yoke_status hazards_wait(replica *where, range span, yoke_access access, bool interruptible);
/* Whether hazards_wait would return at once. */
bool hazards_clear(const replica *where, range span, yoke_access access);
/* Waits, without locking the storage, for the commands now writing the range anywhere. A job that
 * starts with this seldom keeps other threads from its storage for long. */
yoke_status hazards_wait_for_writers(storage *self, range span);
/* The same for all the commands that closing a wrap of the user's memory would wait for. */
yoke_status hazards_wait_to_give_back(storage *self);
/* The last unfinished command of some queue that writes the range, if there is one. */
bool hazards_find_writer(const replica *where, range span, point *writer);

/* The conflicts of a placed operand that the queue cannot wait for by itself: whether there are
 * any, and a wait for them on the host. */
bool hazards_need_host(const yoke_queue *queue, const operand *use);
yoke_status hazards_wait_on_host(const yoke_queue *queue, const operand *use, bool interruptible);
/* Makes the queue wait for the others, and sets the operand's `usage`. `how` is 0 or
 * FOLLOW_BY_RELAY. It does not unlock. */
yoke_status hazards_order(yoke_queue *queue, operand *use, unsigned how);
/* Notes that another queue has needed what one wrote, as it probably will again. */
void hazards_fence_eagerly(storage *self);
/* How many changes to reserve for hazards_record. */
static inline size_t hazards_changes(const operand *use) {
    size_t changes = 0;
    for (const usage *each = use->replica->usages; each; each = each->next)
        changes += 2;
    return changes;
}

/* Forgets other queues' commands on a range that is written: they come before the writer, so
 * waiting for it covers them. */
void hazards_supersede(range_pool *nodes, const operand *use);

/* Records the use by the command with this number. */
static inline void hazards_record(range_pool *nodes, const operand *use, uint64_t sequence) {
    usage *own = use->usage;
    bool writes = use->access & YOKE_WRITE;
    ranges_renumber(nodes, writes ? &own->writes : &own->reads, use->span, sequence);
    if (writes && use->replica->usages->next)
        hazards_supersede(nodes, use);
}

/* Forgets the commands that have ended, or that later ones cover. Returns whether it is idle. */
bool hazards_prune(yoke_context *context, replica *where);
/* Waits for every command on a detached replica, and forgets them. */
void hazards_end(yoke_context *context, replica *where);
/* For memory that now serves another range: all that was queued on it must end before a write. */
void hazards_inherit(yoke_context *context, replica *where);

#endif
