/* What the opencl plugin's tests share. */
#ifndef TESTS_OPENCL_SHARED_H
#define TESTS_OPENCL_SHARED_H

#include "support.h"

#include <stdbool.h>

#define OPENCL "backend=opencl"

static inline yoke_program *program_of(yoke_context *context, const char *text,
                                       const char *options) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_from_source(context, text, NULL, options, &program));
    return program;
}

static inline yoke_kernel *kernel_of(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

static inline yoke_param param_of(const yoke_kernel *kernel, size_t index) {
    yoke_param param = {.struct_size = sizeof param};
    assert_ok(yoke_kernel_param(kernel, index, &param));
    return param;
}

static inline yoke_device_info device_info_of(yoke_context *context) {
    yoke_device *device = NULL;
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_context_device(context, NULL, &device));
    assert_ok(yoke_device_describe(device, &info));
    return info;
}

/* What `kernel(global int *)` writes, as one work-item. */
static inline int result_of(yoke_kernel *kernel) {
    int result = 0;
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), YOKE_ARRAY(&result, 1, YOKE_I32)));
    return result;
}

static inline int open_opencl(void **state) {
    *state = open_context(OPENCL);
    return 0;
}

static inline int close_opencl(void **state) {
    return yoke_context_close(*state) != YOKE_OK;
}

/* A test whose state is a context of its own. */
#define opencl_test(test) cmocka_unit_test_setup_teardown(test, open_opencl, close_opencl)

#endif
