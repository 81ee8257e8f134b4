#include "memory/hazard.h"
#include "queue/queue.h"

#include <stdlib.h>

/* A fence covers all that was queued before it. One that is made only when another queue needs a
 * result also covers later commands, and the two queues end up taking turns. So once a second queue
 * has needed a storage, this many of its next writes get a fence straight away. */
#define EAGER_FENCES 4

void hazards_fence_eagerly(storage *self) {
    self->eager_fences = EAGER_FENCES;
}

/* The last unfinished command in `each` that conflicts with the access, or 0. */
static uint64_t conflict(const usage *each, range span, yoke_access access) {
    if (each->last <= each->queue->completed)
        return 0;
    uint64_t last = ranges_max(&each->writes, span);
    uint64_t read = access & YOKE_WRITE ? ranges_max(&each->reads, span) : 0;
    last = read > last ? read : last;
    return last > each->queue->completed ? last : 0;
}

/* The first conflict that `queue`, or the host if that is NULL, needs a wait on the host for. */
static bool find_conflict(const replica *where, range span, yoke_access access,
                          const yoke_queue *queue, point *found) {
    for (const usage *each = where->usages; each; each = each->next) {
        if (queue && (queue == each->queue || queue_can_follow(queue, each->queue)))
            continue;
        *found = (point){each->queue, conflict(each, span, access)};
        if (found->sequence)
            return true;
    }
    return false;
}

static yoke_status wait_for(point until, bool interruptible) {
    object_hold(&until.queue->base);
    yoke_status status = queue_wait(until, interruptible);
    object_drop(&until.queue->base);
    return status;
}

yoke_status hazards_wait(replica *where, range span, yoke_access access, bool interruptible) {
    for (point until; find_conflict(where, span, access, NULL, &until);)
        TRY(wait_for(until, interruptible));
    return YOKE_OK;
}

bool hazards_clear(const replica *where, range span, yoke_access access) {
    point until;
    return !find_conflict(where, span, access, NULL, &until);
}

bool hazards_find_writer(const replica *where, range span, point *writer) {
    return find_conflict(where, span, YOKE_READ, NULL, writer);
}

/* Other threads may go on queueing work, so the rounds are bounded; a job waits for the rest. */
static yoke_status wait_without_job(storage *self, range span, bool for_foreign_readers) {
    for (int round = 0; round < 4; round++) {
        point until;
        const replica *each = self->replicas;
        while (each && !find_conflict(each, span,
                                      for_foreign_readers && each->foreign ? YOKE_WRITE : YOKE_READ,
                                      NULL, &until))
            each = each->next;
        if (!each)
            break;
        TRY(wait_for(until, true));
    }
    return YOKE_OK;
}

yoke_status hazards_wait_for_writers(storage *self, range span) {
    const replica *host = self->host;
    bool on_host = host && ranges_cover(&host->valid, span) && hazards_clear(host, span, YOKE_READ);
    return on_host ? YOKE_OK : wait_without_job(self, span, false);
}

yoke_status hazards_wait_to_give_back(storage *self) {
    range whole = {0, self->bytes};
    bool needs_nothing = self->host && ranges_cover(&self->host->valid, whole) &&
                         hazards_clear(self->host, whole, YOKE_WRITE);
    return needs_nothing ? YOKE_OK : wait_without_job(self, whole, true);
}

bool hazards_need_host(const yoke_queue *queue, const operand *use) {
    point until;
    return find_conflict(use->replica, use->span, use->access, queue, &until);
}

yoke_status hazards_wait_on_host(const yoke_queue *queue, const operand *use, bool interruptible) {
    for (point until; find_conflict(use->replica, use->span, use->access, queue, &until);) {
        hazards_fence_eagerly(use->storage);
        TRY(wait_for(until, interruptible));
    }
    return YOKE_OK;
}

static void free_usage(yoke_context *context, usage **link) {
    usage *old = *link;
    *link = old->next;
    ranges_clear(&context->memory->nodes, &old->reads);
    ranges_clear(&context->memory->nodes, &old->writes);
    object_drop(&old->queue->base);
    free(old);
}

static yoke_status follow(yoke_queue *queue, const operand *use, const usage *other, unsigned how) {
    uint64_t last = conflict(other, use->span, use->access);
    if (!last)
        return YOKE_OK;
    hazards_fence_eagerly(use->storage);
    /* It shares the failure only of the commands whose results it reads. */
    uint64_t written = use->access & YOKE_READ ? conflict(other, use->span, YOKE_READ) : 0;
    if (written != last)
        TRY(queue_follow(queue, (point){other->queue, last}, how));
    return written ? queue_follow(queue, (point){other->queue, written}, how | FOLLOW_READS)
                   : YOKE_OK;
}

yoke_status hazards_order(yoke_queue *queue, operand *use, unsigned how) {
    use->usage = NULL;
    for (usage **link = &use->replica->usages; *link;) {
        usage *each = *link;
        if (each->queue == queue) {
            use->usage = each;
            if (how & FOLLOW_BY_RELAY)
                TRY(follow(queue, use, each, how));
        } else if (each->last <= each->queue->completed) {
            free_usage(queue->base.context, link);
            continue;
        } else {
            TRY(follow(queue, use, each, how));
        }
        link = &each->next;
    }
    if (use->usage)
        return YOKE_OK;
    use->usage = calloc(1, sizeof *use->usage);
    if (!use->usage)
        return error_host_memory();
    object_hold(&queue->base);
    use->usage->queue = queue;
    use->usage->next = use->replica->usages;
    use->replica->usages = use->usage;
    return YOKE_OK;
}

void hazards_supersede(range_pool *nodes, const operand *use) {
    for (usage *each = use->replica->usages; each; each = each->next) {
        if (each != use->usage) {
            ranges_erase(nodes, &each->reads, use->span);
            ranges_erase(nodes, &each->writes, use->span);
        }
    }
}

bool hazards_prune(yoke_context *context, replica *where) {
    for (usage **link = &where->usages; *link;) {
        const usage *each = *link;
        if (each->last <= each->queue->completed || (!each->reads.root && !each->writes.root))
            free_usage(context, link);
        else
            link = &(*link)->next;
    }
    return !where->usages;
}

void hazards_end(yoke_context *context, replica *where) {
    while (where->usages) {
        (void)queue_wait((point){where->usages->queue, where->usages->last}, false);
        free_usage(context, &where->usages);
    }
}

/* A pruned usage has an entry, so clearing it frees the node that the new one takes. */
void hazards_inherit(yoke_context *context, replica *where) {
    range_pool *nodes = &context->memory->nodes;
    hazards_prune(context, where);
    for (usage *each = where->usages; each; each = each->next) {
        ranges_clear(nodes, &each->reads);
        ranges_clear(nodes, &each->writes);
        ranges_set(nodes, &each->reads, where->span, each->last);
    }
}
