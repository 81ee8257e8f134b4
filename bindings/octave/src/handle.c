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
    bool is_nonnegative;
} slot;

static const struct {
    const char *name, *shown;
} classes[] = {
    [CONTEXT] = {"yoke_context", "yoke.context"}, [PROGRAM] = {"yoke_program", "yoke.program"},
    [KERNEL] = {"yoke_kernel", "yoke.kernel"},    [BUFFER] = {"yoke_buffer", "yoke.buffer"},
    [QUEUE] = {"yoke_queue", "yoke.queue"},       [EVENT] = {"yoke_event", "yoke.event"},
    [GRAPH] = {"yoke_graph", "yoke.graph"},       [ARRAY] = {"gpuArray", "gpuArray"}};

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
    case ARRAY:
        return ACT(array, on->object, what);
    default:
        return YOKE_OK; /* a kernel lasts as long as its program */
    }
}

static bool add_slots(void) {
    size_t count = slot_count ? 2 * slot_count : 64;
    slot *grown = count <= MAX_SLOTS ? realloc(slots, count * sizeof *slots) : NULL;
    if (!grown)
        return false;
    slots = grown;
    for (size_t i = count; i-- > slot_count;) {
        slots[i] = (slot){.parent = first_free};
        first_free = i ? i : first_free;
    }
    slot_count = count;
    return true;
}

size_t slot_with_id(double number) {
    uint64_t id = (uint64_t)number;
    size_t index = id % MAX_SLOTS;
    return index < slot_count && slots[index].object && slots[index].generation == id / MAX_SLOTS
               ? index
               : 0;
}

bool names_kernel(double id, const char *name) {
    size_t index = slot_with_id(id);
    yoke_kernel *kernel = NULL;
    return index && slots[index].what == PROGRAM &&
           yoke_program_kernel(slots[index].object, name, &kernel) == YOKE_OK;
}

static size_t live_slot_of(const mxArray *value) {
    size_t index = slot_with_id(object_id(value));
    if (!index)
        raise_error(YOKE_ERROR_RELEASED, "this yoke object was deleted, or loaded from a file");
    return index;
}

mxArray *handle_add_under(kind what, void *object, size_t parent) {
    if (!first_free && !add_slots()) {
        act(&(slot){.object = object, .what = what}, CLOSE);
        raise_error(YOKE_ERROR_HOST_MEMORY, "out of memory for yoke's objects");
    }
    while (what != KERNEL && parent && slots[parent].what != CONTEXT)
        parent = slots[parent].parent;
    size_t index = first_free;
    first_free = slots[index].parent;
    slots[index] = (slot){object, what, slots[index].generation, 1, parent, false};
    slots[parent].uses++;
    act(&slots[index], RETAIN);
    return mxCreateDoubleScalar((double)slots[index].generation * MAX_SLOTS + (double)index);
}

mxArray *handle_add(kind what, void *object, const mxArray *parent) {
    return handle_add_under(what, object, parent ? live_slot_of(parent) : 0);
}

/* In Octave 10, mxGetClassName gives no string for a struct whose fields have been read. */
static const char *octave_class(const mxArray *value) {
    return mxIsStruct(value) ? "struct" : mxIsCell(value) ? "cell" : mxGetClassName(value);
}

bool is_handle(const mxArray *value, kind what) {
    return strcmp(octave_class(value), classes[what].name) == 0;
}

const char *class_of(const mxArray *value) {
    for (kind what = CONTEXT; what < COUNT_OF(classes); what++)
        if (is_handle(value, what))
            return classes[what].shown;
    return octave_class(value);
}

size_t slot_of(const mxArray *value, kind what) {
    if (!is_handle(value, what))
        refuse("expected a %s, got a %s", classes[what].shown, class_of(value));
    return live_slot_of(value);
}

void *slot_object(size_t index) {
    return slots[index].object;
}

bool *slot_is_nonnegative(size_t index) {
    return &slots[index].is_nonnegative;
}

void *handle_of(const mxArray *value, kind what) {
    return slot_object(slot_of(value, what));
}

/* Gives the message of a failure that closing brought to light, or NULL. */
static const char *drop(size_t index) {
    const char *failure = NULL;
    while (index && --slots[index].uses == 0) {
        slot gone = slots[index];
        slots[index] = (slot){.generation = gone.generation, .parent = first_free};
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

/* (id). The slot may outlive its id, for the sake of its children. */
static void run_delete(const call *with) {
    defer_interrupts();
    size_t index = slot_with_id(mxGetScalar(with->in[0]));
    if (index)
        slots[index].generation = (slots[index].generation + 1) % MAX_SLOTS;
    const char *failure = drop(index);
    if (failure)
        mexWarnMsgIdAndTxt("yoke:device", "%s", failure);
}

static void run_close(const call *with) {
    size_t index = slot_with_id(object_id(with->in[0]));
    if (index)
        check(act(&slots[index], CLOSE));
}

static void run_keep(const call *with) {
    size_t index = live_slot_of(with->in[0]);
    check(act(&slots[index], KEEP));
}

static void run_with_indexing(const call *with) {
    with->out[0] = object_with_indexing(with->in[0]);
}

/* (object, value) */
static void run_store(const call *with) {
    object_store(with->in[0], with->in[1]);
}

const command handle_commands[] = {
    {"delete", 1, run_delete}, {"close", 1, run_close},
    {"keep", 1, run_keep},     {"with_indexing", 1, run_with_indexing},
    {"store", 2, run_store},   {0}};
