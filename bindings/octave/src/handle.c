/* The table of yoke's handles. An Octave object holds a number that names a slot and its
 * generation, never a pointer, so a stale object is an error and no crash. */
#include "binding.h"

enum { SLOT_BITS = 26, MAX_SLOTS = 1 << SLOT_BITS }; /* with the generation, it fits a double */

typedef struct slot {
    void *object;
    kind what;
    uint32_t generation;
    size_t uses;   /* its Octave object, and the slots that it is the parent of */
    size_t parent; /* 0: none. In a free slot, the next free one */
} slot;

static const char *const class_names[] = {
    [CONTEXT] = "yoke.context", [PROGRAM] = "yoke.program", [KERNEL] = "yoke.kernel",
    [BUFFER] = "yoke.buffer",   [QUEUE] = "yoke.queue",     [EVENT] = "yoke.event",
    [GRAPH] = "yoke.graph"};

/* Slot 0 is never used. */
static slot *slots;
static size_t slot_count, first_free;

typedef enum action { RETAIN, RELEASE, CLOSE, KEEP } action;

#define ACT(name, object, what)                                                                    \
    ((what) == RETAIN    ? (yoke_##name##_retain(object), YOKE_OK)                                 \
     : (what) == RELEASE ? yoke_##name##_release(object)                                           \
     : (what) == CLOSE   ? yoke_##name##_close(object)                                             \
                         : yoke_##name##_keep(object))

static yoke_status act(const slot *on, action what) {
    switch (on->what) {
    case CONTEXT:
        if (what == RETAIN)
            yoke_context_retain(on->object);
        if (what == CLOSE)
            return yoke_context_close(on->object);
        return what == RELEASE ? yoke_context_release(on->object) : YOKE_OK;
    case PROGRAM:
        return ACT(program, on->object, what);
    case BUFFER:
        return ACT(buffer, on->object, what);
    case QUEUE:
        return ACT(queue, on->object, what);
    case EVENT:
        return ACT(event, on->object, what);
    case GRAPH:
        return ACT(graph, on->object, what);
    default:
        return YOKE_OK; /* a kernel lasts as long as its program */
    }
}

void handle_reserve(void) {
    if (first_free)
        return;
    size_t count = slot_count ? 2 * slot_count : 64;
    slot *grown = count <= MAX_SLOTS ? realloc(slots, count * sizeof *slots) : NULL;
    if (!grown)
        raise_error(YOKE_ERROR_HOST_MEMORY, "out of memory for yoke's objects");
    slots = grown;
    for (size_t i = count; i-- > slot_count;) {
        slots[i] = (slot){.parent = first_free};
        first_free = i ? i : first_free;
    }
    slot_count = count;
}

/* 0 if `value` stands for no slot. */
static size_t slot_of(const mxArray *value) {
    mxArray *property = mxGetProperty(value, 0, "id");
    if (!property)
        return 0;
    uint64_t id = (uint64_t)mxGetScalar(property);
    mxDestroyArray(property);
    size_t index = id % MAX_SLOTS;
    return index < slot_count && slots[index].object && slots[index].generation == id / MAX_SLOTS
               ? index
               : 0;
}

mxArray *handle_add(kind what, void *object, const mxArray *parent) {
    size_t owner = parent ? slot_of(parent) : 0;
    while (what != KERNEL && slots[owner].what != CONTEXT)
        owner = slots[owner].parent;
    size_t index = first_free;
    first_free = slots[index].parent;
    slots[index] = (slot){object, what, slots[index].generation, 1, owner};
    slots[owner].uses++;
    act(&slots[index], RETAIN);
    return mxCreateDoubleScalar((double)slots[index].generation * MAX_SLOTS + (double)index);
}

bool is_handle(const mxArray *value, kind what) {
    return strcmp(mxGetClassName(value), class_names[what]) == 0;
}

static size_t live_slot_of(const mxArray *value) {
    size_t index = slot_of(value);
    if (!index)
        raise_error(YOKE_ERROR_RELEASED, "this yoke object was deleted");
    return index;
}

void *handle_of(const mxArray *value, kind what) {
    if (!is_handle(value, what))
        refuse("expected a %s, got a %s", class_names[what], mxGetClassName(value));
    return slots[live_slot_of(value)].object;
}

/* Gives the message of a failure that closing brought to light, or NULL. */
static const char *drop(size_t index) {
    const char *failure = NULL;
    while (index && --slots[index].uses == 0) {
        slot gone = slots[index];
        slots[index] =
            (slot){.generation = (gone.generation + 1) % MAX_SLOTS, .parent = first_free};
        first_free = index;
        yoke_status status = act(&gone, CLOSE);
        if (status != YOKE_OK && status != YOKE_ERROR_RELEASED && status != YOKE_ERROR_FORKED)
            failure = yoke_last_error();
        act(&gone, RELEASE);
        index = gone.parent;
    }
    return failure;
}

/* Closing a context closes all that it owns, and writes its profile. */
void handles_free(void) {
    for (size_t i = 0; i < slot_count; i++)
        if (slots[i].object && slots[i].what == CONTEXT)
            act(&slots[i], CLOSE);
    for (size_t i = 0; i < slot_count; i++)
        if (slots[i].object)
            act(&slots[i], RELEASE);
    free(slots);
    slots = NULL;
    slot_count = first_free = 0;
}

static void run_delete(const call *with) {
    defer_interrupts();
    const char *failure = drop(slot_of(with->in[0]));
    if (failure)
        mexWarnMsgIdAndTxt("yoke:device", "%s", failure);
}

static void run_close(const call *with) {
    size_t index = slot_of(with->in[0]);
    if (index)
        check(act(&slots[index], CLOSE));
}

static void run_keep(const call *with) {
    check(act(&slots[live_slot_of(with->in[0])], KEEP));
}

const command handle_commands[] = {
    {"delete", 1, run_delete}, {"close", 1, run_close}, {"keep", 1, run_keep}, {0}};
