/* A storage is the state that a buffer and its views share: its replicas, and what each holds.
 *
 * A byte is current wherever a replica's `valid` has it, or it is in `zeros`. A byte that is in
 * neither is lost. Call these with the context locked. */
#ifndef CORE_MEMORY_STORAGE_H
#define CORE_MEMORY_STORAGE_H

#include "base/ranges.h"
#include "queue/fence.h"

typedef struct storage storage;

/* The commands of one queue that touch a replica: per range, the last to read and to write. */
typedef struct usage {
    struct usage *next;
    yoke_queue *queue; /* held */
    range_map reads, writes;
    uint64_t last;
} usage;

/* The host replica as the memory of a device that shares it; NULL memory if the device refused. */
typedef struct import {
    struct import *next;
    yoke_device *device;
    yoke_plugin_memory *memory;
} import;

/* Memory in one place for a part of a storage. Its ranges are in the storage's bytes. A device may
 * have several, even overlapping: for parts of a large buffer, or for views that need another
 * alignment. The host has one, for all of it. */
typedef struct replica {
    struct replica *next;
    storage *storage;    /* NULL in the pool */
    yoke_device *device; /* NULL: the host */
    range span;
    uint64_t capacity;
    uintptr_t address; /* of the user's memory, for its alignment; yoke's own suits any */
    range_map valid;
    usage *usages;
    list link;     /* in its heap: by last use, or in the pool */
    bool foreign;  /* the memory is the user's */
    bool is_image; /* from image_create, so the pool does not take it */
    bool needed;   /* the job that has locked the storage needs it */

    yoke_plugin_memory *memory; /* on a device */

    char *host; /* on the host, with the fields below */
    import *imports;
    uint64_t traffic; /* bytes transferred, which tell when pinning pays */
    yoke_device *pinned_by;
    bool pin_tried;
} replica;

#define MAPPED_FOR_WRITING UINT64_MAX

/* The caller's memory behind a plain array. */
typedef struct plain_array {
    char *data;
    uint64_t bytes;
    const yoke_layout *padding; /* of the elements of `padded_copy` */
    char *padded_copy; /* if set, the host replica is this, and is freed with the storage */
} plain_array;

struct storage {
    yoke_context *context;
    list link; /* in the context's storages, while it has users */
    uint64_t id, bytes;
    size_t users;   /* open buffers, graphs, loans and running calls: they keep the data */
    size_t mappers; /* handles that have mapped it: they keep the host's memory allocated */
    char *label;
    char *first_param; /* that it was passed as while observed */
    char *loss;        /* why data was last lost */
    uint64_t loss_id;  /* of that failure */

    replica *replicas, *host;
    range_map zeros;
    range_map mapped; /* by the host: how many mappings read each range, or MAPPED_FOR_WRITING */
    uint64_t uses;    /* grows with each command on it, and each write */
    yoke_device *last_device;
    unsigned eager_fences; /* how many more writes get a fence at once, as other queues want them */

    replica *master; /* lent out or the user's own: it cannot move, and may change unseen */
    size_t loans;
    yoke_device *importer; /* if the master is the host replica, and is lent as this one's memory */
    object *program;       /* held, for a module's variable */
    bool wrapped;          /* the host replica is in the context's wraps */
    bool constant;         /* the host's memory may not be written */
    bool transient;        /* a plain array, for one launch */
    bool watched;          /* lazy arrays may read it: see storage_before_write */
    bool ended;            /* the user's memory has been given back */

    plain_array array; /* if transient */

    struct image *images; /* the copies of it that kernels have taken as images; see image.h */
    struct image *image;  /* if it is itself such a copy */

    struct job *locked_by;
    storage *next_locked;
    storage *next_orphan;
};

typedef struct memory {
    range_pool nodes;
    list storages;
    range_map wraps; /* by address */
    uint64_t last_id;
    uint64_t losses;  /* grows whenever valid data is dropped by a failure */
    storage *orphans; /* the plain arrays of interrupted launches */
    struct heap *host_heap;
    uint64_t pinned_bytes;
    size_t jobs;           /* that have storages locked */
    struct job *exclusive; /* the one that runs alone, or waits to */
} memory;

yoke_status memory_create(yoke_context *context);
/* Gives back what the devices still hold, before they close. */
void memory_shut_down(yoke_context *context);
void memory_free(yoke_context *context);
/* Drops what the queue's commands after this point wrote. */
void memory_lose_writes(yoke_queue *queue, uint64_t last_good, const saved_error *cause);
void memory_lose_device(const yoke_device *device);
/* These two unlock meanwhile. */
void memory_drop_orphans(yoke_context *context);
yoke_status memory_sync_wraps(yoke_context *context);

/* Each makes a storage with one user. The first reads as zeros. */
yoke_status storage_create(yoke_context *context, uint64_t bytes, storage **made);
yoke_status storage_over_host(yoke_context *context, void *data, uint64_t bytes, storage **made);
/* Takes over `wrapped`, which the device's memory_wrap made, unless it fails. */
yoke_status storage_over_device(yoke_device *device, yoke_plugin_memory *wrapped, uint64_t bytes,
                                storage **made);

static inline void storage_hold(storage *self) {
    self->users++;
}

/* Frees the replicas of a storage with no users, and may unlock meanwhile. */
void storage_abandon(storage *self);

static inline void storage_drop(storage *self) {
    if (!--self->users)
        storage_abandon(self);
}

/* Drops one of its `mappers`; it does not unlock. */
void storage_drop_mapper(storage *self);

yoke_status storage_tell_layer(storage *self);
/* Lets the lazy arrays that read a held storage be evaluated before it changes. It may unlock. */
static inline yoke_status storage_before_write(storage *self) {
    return self->watched ? storage_tell_layer(self) : YOKE_OK;
}

/* Fails if the access conflicts with a mapping, or the storage has ended. */
yoke_status storage_check(const storage *self, range span, yoke_access access, const char *name);
/* Its label, or else `fallback`, its first parameter or "buffer". */
const char *storage_name(const storage *self, const char *fallback);
/* Whether a command may use it with no job: none has locked it, and no one else has its memory. */
static inline bool storage_is_free(const storage *self) {
    return !self->locked_by && !self->mapped.root && !self->ended && !self->master;
}

/* How many changes to reserve for storage_write. */
static inline size_t storage_write_changes(const storage *self) {
    size_t changes = 1;
    for (const replica *each = self->replicas; each; each = each->next)
        changes++;
    return changes;
}

/* Whether the replica has the range, once the storage's zeros have been written out in it. */
bool replica_holds(const replica *self, range span);

/* In image.c. The second may unlock. */
void images_note_write(storage *self, range span);
void images_drop(storage *self);

/* Records that only `where` holds these bytes. */
static inline void storage_write(storage *self, replica *where, range span) {
    range_pool *nodes = &self->context->memory->nodes;
    self->uses++;
    if (self->images || self->image)
        images_note_write(self, span);
    ranges_renumber(nodes, &where->valid, span, 1);
    if (self->zeros.root)
        ranges_erase(nodes, &self->zeros, span);
    for (replica *each = self->replicas; each; each = each->next)
        if (each != where && each->valid.root)
            ranges_erase(nodes, &each->valid, span);
}

#endif
