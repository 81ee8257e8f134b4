/* The kernels that a context has built for its arrays, by all that shapes their text. */
#include "task.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Each holds a program of the driver's, so the least recently used are closed past this many. */
enum { MOST_KERNELS = 1024, BUCKETS = 1024 };

typedef struct key {
    size_t size;
    unsigned char bytes[256 + 3 * MAX_LEAVES + MAX_STEPS * (10 + MAX_OPERANDS)];
} key;

typedef struct entry {
    struct entry *next; /* in its bucket */
    list link;          /* in `by_use` */
    yoke_program *program;
    yoke_kernel *kernel;
    size_t size;
    unsigned char key[];
} entry;

typedef struct kernel_cache {
    list by_use;
    size_t count;
    entry *buckets[BUCKETS];
} kernel_cache;

static inline void add_bytes(key *self, const void *data, size_t size) {
    memcpy(self->bytes + self->size, data, size);
    self->size += size;
}

static inline void add_address(key *self, const void *address) {
    add_bytes(self, &address, sizeof address);
}

static inline void add_small(key *self, size_t value) {
    self->bytes[self->size++] = (unsigned char)value;
}

static void add_plan(key *self, const plan *expression) {
    add_small(self, expression->ndim);
    add_small(self, expression->row_axes);
    add_small(self, expression->result_count);
    add_bytes(self, expression->results, expression->result_count);
    add_small(self, expression->leaf_count);
    for (size_t i = 0; i < expression->leaf_count; i++) {
        add_small(self, expression->leaves[i].role);
        add_small(self, expression->leaves[i].pace);
        add_small(self, expression->leaves[i].cell->type);
    }
    for (size_t i = 0; i < expression->step_count; i++) {
        const step *each = &expression->steps[i];
        add_small(self, each->leaf);
        if (each->leaf != NO_LEAF)
            continue;
        add_address(self, each->cell->op);
        add_small(self, each->cell->type);
        add_bytes(self, each->inputs, each->cell->input_count);
    }
}

static void make_key(const task *work, key *self) {
    self->size = 0;
    add_address(self, work->target);
    add_address(self, work->template);
    add_address(self, work->title);
    add_address(self, work->combine);
    add_small(self, work->type);
    add_small(self, work->wide);
    add_small(self, (size_t)work->pack);
    add_small(self, work->option_count);
    add_bytes(self, work->options, work->option_count * sizeof *work->options);
    if (work->plan)
        add_plan(self, work->plan);
}

static entry **find(kernel_cache *self, const void *bytes, size_t size) {
    entry **link = &self->buckets[XXH3_64bits(bytes, size) % BUCKETS];
    while (*link && ((*link)->size != size || memcmp((*link)->key, bytes, size) != 0))
        link = &(*link)->next;
    return link;
}

static void close_oldest(kernel_cache *self) {
    entry *oldest = LIST_ITEM(self->by_use.next, entry, link);
    *find(self, oldest->key, oldest->size) = oldest->next;
    list_remove(&oldest->link);
    self->count--;
    service_close(oldest->program);
    free(oldest);
}

void kernel_cache_free(kernel_cache *self) {
    while (self && self->count)
        close_oldest(self);
    free(self);
}

static yoke_status build(const task *work, entry *made) {
    text source = {0}, title = {0};
    task_write_source(work, &source);
    task_write_title(work, &title);
    /* Without -w, PoCL prints a count of its warnings. */
    yoke_source params = {.struct_size = sizeof params,
                          .data = source.data,
                          .size = source.size,
                          .language = work->target->cuda ? "cuda" : "opencl",
                          .options = work->target->cuda ? "-w --fmad=false" : "-w"};
    yoke_status status = source.failed || title.failed
                             ? error_host_memory()
                             : service_build(work->target->device, &params, text_string(&title),
                                             &made->program, &made->kernel);
    text_free(&source);
    text_free(&title);
    return status;
}

static entry *add(kernel_cache *self, const task *work, const key *wanted) {
    entry *made = call_allocate(work->call, 1, sizeof *made + wanted->size);
    if (!made || !call_ok(work->call, build(work, made))) {
        free(made);
        return NULL;
    }
    if (self->count == MOST_KERNELS)
        close_oldest(self);
    made->size = wanted->size;
    memcpy(made->key, wanted->bytes, wanted->size);
    entry **place = find(self, wanted->bytes, wanted->size);
    made->next = *place;
    list_init(&made->link);
    self->count++;
    return *place = made;
}

yoke_kernel *task_kernel(const task *work) {
    engine *owner = work->call->engine;
    if (!owner->kernels) {
        owner->kernels = call_allocate(work->call, 1, sizeof *owner->kernels);
        if (!owner->kernels)
            return NULL;
        list_init(&owner->kernels->by_use);
    }
    key wanted;
    make_key(work, &wanted);
    entry *found = *find(owner->kernels, wanted.bytes, wanted.size);
    if (!found && !(found = add(owner->kernels, work, &wanted)))
        return NULL;
    list_remove(&found->link);
    list_append(&owner->kernels->by_use, &found->link);
    return found->kernel;
}
