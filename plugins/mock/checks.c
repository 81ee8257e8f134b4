/* The checks of `[mock] checks`: writes outside a buffer or to a read-only one, and `out` buffers
 * that are left unwritten. The kernel runs on copies of its buffers, between guard bytes, so a
 * stray write changes a guard or a copy, and never a neighbouring view. */
#include "mock.h"

#include "common/layout.h"

static const yoke_plugin_backend *backend_of(const frame *self) {
    return self->queue->device->backend;
}

/* A kind of garbage that differs between regions at equal distances from their starts, so that a
 * stray copy from one guard to another shows. */
static size_t variety(const frame *self, const region *its) {
    return (size_t)(its - self->regions) - (uintptr_t)its->data / 8;
}

static void report(const frame *self, size_t index, const char *fault) {
    const yoke_plugin_kernel *kernel = self->launch->kernel;
    outcome_set(self->outcome, YOKE_ERROR_DEVICE, "%s: parameter '%s' %s", kernel->info->name,
                kernel->params[index].name, fault);
}

/* Whether the argument is `out`, and no other reads its bytes. */
static bool is_out(const frame *self, size_t index) {
    const yoke_plugin_arg *args = self->launch->args;
    if (!args[index].memory)
        return false;
    for (size_t i = 0; i < self->launch->arg_count; i++)
        if ((args[i].access & YOKE_READ) && args_overlap(&args[i], &args[index]))
            return false;
    return true;
}

static void invert(unsigned char *data, uint64_t bytes) {
    for (uint64_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)~data[i];
}

/* `out` arguments start as garbage in the first run, and as its inverse in the second. */
static void prepare(frame *self, bool second) {
    const yoke_plugin_backend *backend = backend_of(self);
    for (const region *each = self->regions; each < self->regions + self->region_count; each++) {
        garbage_fill(backend, each->data - each->guard, each->guard, variety(self, each));
        garbage_fill(backend, each->data + each->bytes, each->guard, variety(self, each));
        if (each->home)
            memcpy(each->data, each->home, each->bytes);
        else
            garbage_fill(backend, each->data, each->bytes, 0);
    }
    for (size_t i = 0; i < self->launch->arg_count; i++) {
        if (!is_out(self, i))
            continue;
        uint64_t bytes = self->launch->args[i].length;
        garbage_fill(backend, self->pointers[i], bytes, variety(self, self->region_of[i]));
        if (second)
            invert(self->pointers[i], bytes);
    }
}

static void check_guards(const frame *self) {
    const yoke_plugin_backend *backend = backend_of(self);
    for (const region *each = self->regions; each < self->regions + self->region_count; each++) {
        if (!garbage_intact(backend, each->data - each->guard, each->guard, variety(self, each)))
            report(self, each->first, "was written before its start");
        if (!garbage_intact(backend, each->data + each->bytes, each->guard, variety(self, each)))
            report(self, each->last, "was written past its end");
    }
}

/* Walks an `out` argument in parts of which a kernel must write at least one byte each: the
 * components of scalars and vectors, and whole structs, since their padding is not known. */
typedef struct parts {
    uint64_t bytes;   /* of one part */
    uint64_t element; /* bytes of one element */
    uint64_t used;    /* those of an element that are not padding */
} parts;

static parts parts_of(const yoke_param *param) {
    uint64_t component = YOKE_IS_STRUCT(param->type) ? 0 : type_size(param->type);
    /* An element of unknown size is taken to have less than 16 bytes of padding in a row. */
    uint64_t element = param->size ? param->size : component ? component : 16;
    if (!component || element % component)
        return (parts){element, element, element};
    return (parts){component, element, param->width ? component * param->width : element};
}

/* The first byte from `at` on that starts a part which still holds garbage, or else the length. */
static uint64_t next_garbage(const frame *self, size_t index, const unsigned char *data,
                             uint64_t at) {
    const yoke_plugin_backend *backend = backend_of(self);
    uint64_t length = self->launch->args[index].length;
    parts layout = parts_of(&self->launch->kernel->params[index]);
    size_t kind = variety(self, self->region_of[index]);
    for (; at + layout.bytes <= length; at += layout.bytes)
        if (data[at] == backend->garbage[garbage_index(data + at, kind)] &&
            at % layout.element < layout.used &&
            garbage_intact(backend, data + at, layout.bytes, kind))
            return at;
    return length;
}

/* One flag for each byte of the `out` arguments, set where a part that holds garbage starts. */
typedef struct suspects {
    bool *flags[YOKE_MAX_PARAMS];
    bool any;
} suspects;

static void find_suspects(const frame *self, size_t index, suspects *found) {
    const unsigned char *data = self->pointers[index];
    uint64_t length = self->launch->args[index].length;
    uint64_t step = parts_of(&self->launch->kernel->params[index]).bytes;
    uint64_t at = next_garbage(self, index, data, 0);
    if (at == length)
        return;
    bool *flags = found->flags[index] = calloc(length, sizeof *flags);
    if (!flags) {
        outcome_set(self->outcome, YOKE_ERROR_HOST_MEMORY, "%s: the host is out of memory",
                    self->launch->kernel->info->name);
        return;
    }
    found->any = true;
    for (; at < length; at = next_garbage(self, index, data, at + step))
        flags[at] = true;
}

/* After the second run: a suspect that now holds the inverse garbage was written by neither. */
static void confirm_unwritten(const frame *self, size_t index, const bool *flags) {
    unsigned char *data = self->pointers[index];
    uint64_t length = self->launch->args[index].length;
    parts layout = parts_of(&self->launch->kernel->params[index]);
    invert(data, length);
    uint64_t at = next_garbage(self, index, data, 0);
    while (at < length && !flags[at])
        at = next_garbage(self, index, data, at + layout.bytes);
    invert(data, length);
    if (at == length)
        return;
    char fault[128];
    (void)snprintf(fault, sizeof fault,
                   "is marked out, but was not fully written: element %" PRIu64
                   " is the first left",
                   at / layout.element);
    report(self, index, fault);
}

/* A kernel may write the very value that the garbage has, so only a second run can tell. */
static void check_outs(frame *self) {
    size_t count = self->launch->arg_count;
    suspects found;
    found.any = false;
    memset(found.flags, 0, count * sizeof *found.flags);
    for (size_t i = 0; i < count; i++)
        if (is_out(self, i))
            find_suspects(self, i, &found);
    if (found.any && self->outcome->status == YOKE_OK) {
        prepare(self, true);
        run_kernel(self);
    }
    for (size_t i = 0; i < count; i++) {
        if (found.flags[i])
            confirm_unwritten(self, i, found.flags[i]);
        free(found.flags[i]);
    }
}

/* The written ranges go home first, so that a read-only argument that overlaps one still matches.
 */
static void store_and_compare(const frame *self) {
    const yoke_plugin_arg *args = self->launch->args;
    for (size_t i = 0; i < self->launch->arg_count; i++)
        if (args[i].memory && (args[i].access & YOKE_WRITE))
            memcpy(args[i].memory->data + args[i].offset, self->pointers[i], args[i].length);
    for (size_t i = 0; i < self->launch->arg_count; i++)
        if (args[i].memory && !(args[i].access & YOKE_WRITE) &&
            memcmp(args[i].memory->data + args[i].offset, self->pointers[i], args[i].length) != 0)
            report(self, i, "is read-only, but was written");
}

void checks_run(frame *self) {
    prepare(self, false);
    run_kernel(self);
    check_guards(self);
    if (self->outcome->status == YOKE_OK)
        check_outs(self);
    store_and_compare(self);
}
