/* Host functions as kernels, and a fixture with them on the mock backend. */
#ifndef TESTS_CORE_KERNELS_H
#define TESTS_CORE_KERNELS_H

#include "support.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#define EACH_ITEM(i, call) for (uint64_t i = 0; (i) < (call)->size[0]; (i)++)
#define VALUE(type, call, index) (*(const type *)(call)->args[index])

/* y = 3 y + x + a, which tells any two orders of launches apart. */
static int run_mix(const yoke_call *call) {
    uint32_t *y = call->args[0];
    const uint32_t *x = call->args[1];
    EACH_ITEM (i, call) {
        y[i] = 3 * y[i] + x[i] + VALUE(uint32_t, call, 2);
    }
    return 0;
}

static int run_count(const yoke_call *call) {
    uint32_t *y = call->args[0];
    EACH_ITEM (i, call) {
        y[i] = VALUE(uint32_t, call, 1) + (uint32_t)i;
    }
    return 0;
}

static int run_fail(const yoke_call *call) {
    (void)call;
    return 1;
}

/* `block` runs until a test opens the gate. */
static atomic_bool gate_open, gate_reached;

static int run_block(const yoke_call *call) {
    gate_reached = true;
    while (!gate_open)
        usleep(200);
    return run_count(call);
}

/* An interrupt check that ends every wait until then. */
static inline int stop_at_once(void *user) {
    (void)user;
    return !gate_open;
}

typedef struct fixture {
    yoke_context *ctx;
    yoke_program *program;
    yoke_kernel *mix, *count, *fail, *block;
} fixture;

static inline yoke_status load_kernels(fixture *f) {
    const yoke_function functions[] = {
        {sizeof *functions, "mix", "uint *y, const uint *x, uint a", run_mix, NULL},
        {sizeof *functions, "count", "uint *y, uint first", run_count, NULL},
        {sizeof *functions, "fail", "uint *y", run_fail, NULL},
        {sizeof *functions, "block", "uint *y, uint first", run_block, NULL}};
    yoke_kernel **kernels[] = {&f->mix, &f->count, &f->fail, &f->block};
    yoke_status status = yoke_program_from_functions(f->ctx, functions, 4, &f->program);
    for (size_t i = 0; i < 4 && !status; i++)
        status = yoke_program_kernel(f->program, functions[i].name, kernels[i]);
    return status;
}

static inline fixture open_mock(const char *more) {
    char options[1024];
    snprintf(options, sizeof options, "backend=mock%s%s", *more ? ", " : "", more);
    fixture f = {.ctx = open_context(options)};
    assert_ok(load_kernels(&f));
    gate_open = gate_reached = false;
    return f;
}

static inline int64_t attribute_of(yoke_context *ctx, const char *name) {
    yoke_device *device;
    int64_t value;
    assert_ok(yoke_context_device(ctx, NULL, &device));
    assert_ok(yoke_device_attribute(device, name, &value));
    return value;
}

/* The mock counts each breach of plugin.h's rules, and what is left when a device closes. */
static inline void assert_no_violations(void) {
    yoke_context *ctx = open_context("backend=mock");
    assert_int_equal(attribute_of(ctx, "process_violations"), 0);
    assert_ok(yoke_context_close(ctx));
}

static inline void close_mock(fixture *f) {
    assert_ok(yoke_context_close(f->ctx));
    assert_no_violations();
}

static inline yoke_buffer *zeros(const fixture *f, size_t count) {
    yoke_buffer *buffer;
    assert_ok(yoke_buffer_new(f->ctx, count, YOKE_U32, &buffer));
    return buffer;
}

/* first, first + 1, ... on the host. */
static inline yoke_buffer *ramp(const fixture *f, size_t count, uint32_t first) {
    yoke_buffer *buffer = zeros(f, count);
    uint32_t *data;
    assert_ok(yoke_buffer_map(buffer, 0, YOKE_ALL, YOKE_WRITE, (void **)&data));
    for (size_t i = 0; i < count; i++)
        data[i] = first + (uint32_t)i;
    assert_ok(yoke_buffer_unmap(buffer, data));
    return buffer;
}

static inline yoke_buffer *view_of(yoke_buffer *buffer, size_t start, size_t count) {
    yoke_buffer *view;
    assert_ok(yoke_buffer_view(buffer, start, count, &view));
    return view;
}

static inline uint32_t element(yoke_buffer *buffer, size_t index) {
    uint32_t value;
    assert_ok(yoke_buffer_read(buffer, index, 1, &value));
    return value;
}

static inline yoke_queue *queue_on(const fixture *f, const char *which) {
    yoke_device *device;
    yoke_queue *queue;
    assert_ok(yoke_context_device(f->ctx, which, &device));
    assert_ok(yoke_queue_create(f->ctx, device, 0, &queue));
    return queue;
}

/* splitmix64, below `bound`. */
static inline uint32_t draw(uint64_t *state, uint64_t bound) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)((z ^ z >> 31) % bound);
}

#endif
