/* The launches of kernels/random.cl. */
#include "arrays.h"
#include "task.h"

enum { UNIFORM, NORMAL, INTEGERS };

/* Each replay of a recorded draw moves this far along the stream, so that its numbers are new. */
#define REPLAY_STRIDE ((int64_t)1 << 40)

typedef struct drawing {
    int distribution;
    uint64_t least, choices;
} drawing;

static array *draw(call *c, target *place, yoke_random *given, drawing how, yoke_type type,
                   const int64_t *shape, size_t ndim) {
    static const char *const titles[] = {"uniform", "normal", "integers"};
    yoke_random state;
    if (!place || !call_ok(c, ABI_READ(yoke_random, &state, given)))
        return NULL;
    array *made = array_new(c, place, type, shape, ndim);
    if (!made || !made->count)
        return made;
    task work;
    task_begin(&work, c, place, kernel_random, titles[how.distribution], type, NULL);
    work.wide = made->count >> 30;
    work.pack = how.distribution == INTEGERS ? 1 : 16 / element_of(type)->size;
    task_option(&work, "DISTRIBUTION", how.distribution);
    task_buffer(&work, made, YOKE_WRITE);
    array *replayed = c->recording ? array_new(c, place, YOKE_U64, NULL, 0) : NULL;
    task_input(&work, replayed);
    int64_t blocks = divide_up(made->count, work.pack), span = place->serial ? SERIAL_SPAN / 4 : 4;
    task_unsigned(&work, state.seed);
    task_unsigned(&work, state.counter);
    task_unsigned(&work, how.least);
    task_unsigned(&work, how.choices);
    task_integer(&work, made->count);
    task_integer(&work, span);
    if (!task_run(&work, divide_up(blocks, span * task_group_items(&work))) ||
        (replayed &&
         !array_assign(c, replayed,
                       array_with(c, YOKE_OP_ADD, replayed, number_integer(REPLAY_STRIDE)))))
        return NULL;
    state.counter += (uint64_t)blocks;
    return call_ok(c, ABI_WRITE(yoke_random, given, &state)) ? made : NULL;
}

static yoke_status draw_reals(yoke_device *device, yoke_random *state, int distribution,
                              yoke_type type, const int64_t *shape, size_t ndim,
                              yoke_array **result, const char *name) {
    call c;
    target *place = call_begin_on(&c, device, name);
    type = place && !type ? target_default_type(place, KIND_REAL) : type;
    if (type != YOKE_F32 && type != YOKE_F64)
        call_fail(&c, YOKE_ERROR_TYPE, "random real numbers are float32 or float64, got %s",
                  yoke_type_name(type));
    return call_return(&c, draw(&c, place, state, (drawing){distribution, 0, 0}, type, shape, ndim),
                       result);
}

yoke_status yoke_array_uniform(yoke_device *device, yoke_random *state, yoke_type type,
                               const int64_t *shape, size_t ndim, yoke_array **result) {
    return draw_reals(device, state, UNIFORM, type, shape, ndim, result, __func__);
}

yoke_status yoke_array_normal(yoke_device *device, yoke_random *state, yoke_type type,
                              const int64_t *shape, size_t ndim, yoke_array **result) {
    return draw_reals(device, state, NORMAL, type, shape, ndim, result, __func__);
}

static bool read_limit(call *c, const yoke_arg *arg, yoke_type type, number *limit) {
    number given;
    if (!call_number(c, arg, "a limit", &given))
        return false;
    yoke_status status = number_convert(given, type, limit);
    if (status || limit->real != given.real)
        call_fail(c, status ? status : YOKE_ERROR_RANGE, "the limit %s does not fit %s",
                  number_spell(given).text, yoke_type_name(type));
    return !c->status;
}

yoke_status yoke_array_integers(yoke_device *device, yoke_random *state, const yoke_arg *least,
                                const yoke_arg *most, yoke_type type, const int64_t *shape,
                                size_t ndim, yoke_array **result) {
    call c;
    number low, high;
    target *place = call_begin_on(&c, device, __func__);
    type = type ? type : YOKE_I64;
    if (call_check_type(&c, place, type) && kind_of(type) > KIND_INTEGER)
        call_fail(&c, YOKE_ERROR_TYPE, "random integers cannot be %s", yoke_type_name(type));
    if (c.status || !read_limit(&c, least, type, &low) || !read_limit(&c, most, type, &high))
        return call_return(&c, NULL, result);
    if (low.negative == high.negative ? low.bits > high.bits : high.negative)
        call_fail(&c, YOKE_ERROR_ARGUMENT, "there is no integer from %s to %s",
                  number_spell(low).text, number_spell(high).text);
    drawing how = {INTEGERS, low.bits, high.bits - low.bits + 1};
    array *made = draw(&c, place, state, how, type, shape, ndim);
    if (high.negative || high.bits <= INT64_MAX)
        (void)array_note_bounds(&c, made, (int64_t)low.bits, (int64_t)high.bits);
    return call_return(&c, made, result);
}
