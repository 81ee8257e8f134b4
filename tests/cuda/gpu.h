/* What the tests on a GPU share. Each runs in a scope of one context. */
#ifndef TESTS_CUDA_GPU_H
#define TESTS_CUDA_GPU_H

#include "support.h"

#include <yoke/cuda.h>

static yoke_context *ctx;
static yoke_device *gpu;

static inline int open_gpu(void **state) {
    (void)state;
    ctx = open_context("backend=cuda");
    assert_ok(yoke_context_device(ctx, NULL, &gpu));
    return 0;
}

static inline int close_gpu(void **state) {
    (void)state;
    return yoke_context_close(ctx);
}

static inline int begin_scope(void **state) {
    (void)state;
    return yoke_scope_begin(ctx);
}

static inline int end_scope(void **state) {
    (void)state;
    return yoke_scope_end(ctx);
}
#define gpu_test(name) cmocka_unit_test_setup_teardown(name, begin_scope, end_scope)

static inline yoke_kernel *kernel_of(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

static inline yoke_program *cuda_program(const char *text) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_from_source(ctx, text, "cuda", NULL, &program));
    return program;
}

static inline yoke_buffer *zeros(size_t count, yoke_type type) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_new(ctx, count, type, &buffer));
    return buffer;
}

static inline int32_t int_at(yoke_buffer *buffer, size_t index) {
    int32_t value = 0;
    assert_ok(yoke_buffer_read(buffer, index, 1, &value));
    return value;
}

static inline int64_t of_device(const char *name) {
    int64_t value = 0;
    assert_ok(yoke_device_attribute(gpu, name, &value));
    return value;
}

static inline int64_t of_kernel(yoke_kernel *kernel, const char *name) {
    int64_t value = 0;
    assert_ok(yoke_kernel_attribute(kernel, NULL, name, &value));
    return value;
}

/* One thread, for a kernel that does not check its index. */
#define ONE yoke_with_group(YOKE_SIZE(1), 1, 1, 1)

#endif
