/* Looks at an access that is in none of the regions that a worker has met so far. It may be to a
 * variable that is new to the worker, or to memory that needs no checks. If not, it is a fault, and
 * the nearest region is the one that it was meant for. */
#include "checker.h"

/* A null pointer with any index of 32 bits stays this near to 0. */
#define NULL_REACH ((uint64_t)1 << 36)
/* No region is taken for the goal of an access that is further from it than this. */
#define MAX_REACH ((uint64_t)1 << 44)

const char *access_verb(unsigned kind) {
    return is_read(kind)                                         ? "read"
           : kind == EVENT_WRITE || kind == EVENT_VOLATILE_WRITE ? "wrote"
                                                                 : "atomically changed";
}

/* Dynamic shared memory goes by the name and type that the running kernel gave it. */
static region current(const checker *self, const region *within) {
    region now = *within;
    const shared_variable *each = self->program->shared[self->worker->index];
    for (; within->is_dynamic && each; each = each->next)
        if (each->region.is_dynamic)
            now = each->region;
    if (now.is_dynamic)
        now.bytes = self->worker->launch->shared_bytes;
    return now;
}

element_text element_name(const checker *self, const region *within, const void *address) {
    region now = current(self, within);
    int64_t offset = (int64_t)((uintptr_t)address - (uintptr_t)now.start);
    int64_t size = (int64_t)now.element_size;
    element_text name;
    if (now.kind == REGION_VARIABLE) /* its type is not known */
        (void)snprintf(name.text, sizeof name.text, "byte %" PRId64 " of %.100s", offset, now.name);
    else
        (void)snprintf(name.text, sizeof name.text, "%.100s[%" PRId64 "]", now.name,
                       offset / size - (offset % size < 0));
    return name;
}

const void *sanitize_heap_start(yoke_plugin_program *program, const void *address, size_t size) {
    memory_access access = {.address = address, .size = size};
    pthread_mutex_lock(&program->heap_lock);
    heap_block *each = program->heap;
    while (each && !region_holds(&(region){.start = each->data, .bytes = each->size}, &access))
        each = each->next;
    pthread_mutex_unlock(&program->heap_lock);
    return each ? each->data : NULL;
}

/* How far the address is from the region. The first byte past its end is 1 away, so that a variable
 * that starts there is the nearer one. */
static uint64_t distance(const region *from, const void *address) {
    uint64_t after = (uintptr_t)address - (uintptr_t)from->start;
    return after > INT64_MAX ? -after : after < from->bytes ? 0 : after - from->bytes + 1;
}

static void consider(const checker *self, region *nearest, const region *other,
                     const void *address) {
    region now = current(self, other);
    if (!nearest->name || distance(&now, address) < distance(nearest, address))
        *nearest = now;
}

static region find_nearest(const checker *self, const void *address) {
    region nearest = {0};
    for (size_t i = 0; i < self->launch->region_count; i++)
        consider(self, &nearest, &self->launch->regions[i], address);
    for (size_t i = 0; i < self->program->variable_count; i++)
        consider(self, &nearest, &self->program->variables[i], address);
    const shared_variable *each = self->program->shared[self->worker->index];
    for (; each; each = each->next)
        consider(self, &nearest, &each->region, address);
    return nearest;
}

static bool add_region(checker *self, region met, const region **found) {
    bool has_room = self->region_count < COUNT_OF(self->regions);
    if (has_room && met.kind == REGION_SHARED) {
        met.shadow = &self->shadows[self->shadow_count];
        has_room = shadow_create(met.shadow, met.bytes);
        self->shadow_count += has_room;
    } else {
        met.shadow = &self->launch->variables;
    }
    if (!has_room) {
        fault_report(self->worker, (fault_site){0}, (fault_site){0},
                     "the sanitizer has no room to follow %s", met.name);
        return false;
    }
    self->regions[self->region_count] = met;
    *found = &self->regions[self->region_count++];
    return true;
}

/* The module's constants, the values of the arguments, and the heap. */
static bool needs_no_checks(const checker *self, const memory_access *access) {
    launch *run = self->worker->launch;
    yoke_plugin_program *program = run->kernel->program;
    region image = {.start = program->base, .bytes = self->program->constant_bytes};
    region values = {.start = (unsigned char *)run, .bytes = run->size};
    return (is_read(access->kind) &&
            (region_holds(&image, access) || region_holds(&values, access))) ||
           sanitize_heap_start(program, access->address, access->size);
}

static void explain(const checker *self, const region *nearest, const memory_access *access,
                    phrase *what) {
    const unsigned char *address = access->address;
    uint64_t away = distance(nearest, address);
    uint64_t reach = !nearest->start                    ? NULL_REACH
                     : nearest->kind == REGION_VARIABLE ? 1 << 20
                                                        : MAX_REACH;
    if (!nearest->name || away > reach) {
        phrase_add(what, "address %#" PRIxPTR ", which is outside every argument",
                   (uintptr_t)address);
        return;
    }
    if (away == 0 && nearest->start) /* it starts inside, and ends outside */
        address = nearest->start + nearest->bytes;
    phrase_add(what, "%s, ", element_name(self, nearest, address).text);
    uint64_t count = nearest->bytes / nearest->element_size;
    if (!nearest->start)
        phrase_add(what, "but %s is null or empty", nearest->name);
    else if ((int64_t)((uintptr_t)address - (uintptr_t)nearest->start) < 0)
        phrase_add(what, "before its start");
    else
        phrase_add(what, "past its %" PRIu64 " %s%s", count,
                   nearest->kind == REGION_VARIABLE ? "byte" : "element", count == 1 ? "" : "s");
    if (nearest->is_dynamic)
        phrase_add(what, " (the launch gives %" PRIu64 " bytes of dynamic shared memory)",
                   nearest->bytes);
}

bool bounds_check(checker *self, const memory_access *access, const region **found) {
    region nearest = find_nearest(self, access->address);
    *found = NULL;
    if (region_holds(&nearest, access))
        return add_region(self, nearest, found);
    if (needs_no_checks(self, access))
        return true;
    worker *by = self->worker;
    phrase what = {0};
    explain(self, &nearest, access, &what);
    fault_report(by, (fault_site){.code = access->code}, (fault_site){0}, "%s %s %s",
                 thread_name(by, by->module.thread).text, access_verb(access->kind), what.text);
    return false;
}
