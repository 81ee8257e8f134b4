/* What the mock's tests share. */
#ifndef TESTS_MOCK_BENCH_H
#define TESTS_MOCK_BENCH_H

#include "support.h"

static inline yoke_context *open_mock(const char *options) {
    char all[256];
    (void)snprintf(all, sizeof all, "backend=mock%s%s", *options ? ", " : "", options);
    return open_context(all);
}

static inline yoke_kernel *host_kernel(yoke_context *context, const char *signature,
                                       yoke_host_function run, void *user) {
    yoke_function function = {sizeof function, "probe", signature, run, user};
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_from_functions(context, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "probe", &kernel));
    return kernel;
}

static inline yoke_buffer *zeros(yoke_context *context, size_t count, yoke_type type) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_new(context, count, type, &buffer));
    return buffer;
}

static inline yoke_buffer *view_of(yoke_buffer *parent, size_t start, size_t count) {
    yoke_buffer *view = NULL;
    assert_ok(yoke_buffer_view(parent, start, count, &view));
    return view;
}

static inline int32_t int_at(yoke_buffer *buffer, size_t index) {
    int32_t value = 0;
    assert_ok(yoke_buffer_read(buffer, index, 1, &value));
    return value;
}

static inline int64_t attribute(yoke_context *context, const char *name) {
    yoke_device *device = NULL;
    int64_t value = -1;
    assert_ok(yoke_context_device(context, NULL, &device));
    assert_ok(yoke_device_attribute(device, name, &value));
    return value;
}

#endif
