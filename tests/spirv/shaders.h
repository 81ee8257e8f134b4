/* What the spirv tests share. Each test gets a new context, whose close must succeed too. */
#ifndef TESTS_SPIRV_SHADERS_H
#define TESTS_SPIRV_SHADERS_H

#include "support.h"

#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GLSL "#version 450\n"
#define ITEM "gl_GlobalInvocationID.x"
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_spirv, close_spirv)

/* y += a * x */
#define AXPY                                                                                       \
    GLSL "layout(local_size_x = 64) in;\n"                                                         \
         "layout(binding = 0) buffer Y { uint y[]; };\n"                                           \
         "layout(binding = 1) readonly buffer X { uint x[]; };\n"                                  \
         "layout(push_constant) uniform Values { uint a; };\n"                                     \
         "void main() { uint i = " ITEM "; if (i < y.length()) y[i] += a * x[i]; }\n"

/* The environment may choose the device, its validation and its staging. */
static inline int open_spirv(void **state) {
    *state = open_context("backend=spirv");
    return 0;
}

static inline int close_spirv(void **state) {
    assert_ok(yoke_context_finish(*state));
    assert_ok(yoke_context_close(*state));
    return 0;
}

/* Skips without a device; with TEST_NEEDS_GPU in the environment, without a GPU. */
static inline void require_spirv(void) {
    require_device(getenv("TEST_NEEDS_GPU") ? "backend=spirv, device=gpu" : "backend=spirv");
}

/* `constants` may be NULL. The kernel's name is "k", and the file's "k.comp". */
static inline yoke_status build_glsl(yoke_context *context, const char *text,
                                     const char *const *constants, yoke_program **program) {
    yoke_source source = {
        .struct_size = sizeof source, .path = "k.comp", .data = text, .size = strlen(text)};
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = &source,
                                  .source_count = 1,
                                  .constants = constants};
    return yoke_program_create(context, &params, program);
}

static inline yoke_kernel *kernel_in(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

static inline yoke_kernel *specialized(yoke_context *context, const char *text,
                                       const char *const *constants) {
    yoke_program *program = NULL;
    assert_ok(build_glsl(context, text, constants, &program));
    return kernel_in(program, "k");
}

static inline yoke_kernel *glsl_kernel(yoke_context *context, const char *text) {
    return specialized(context, text, NULL);
}

static inline yoke_buffer *zeros(yoke_context *context, size_t count, yoke_type type) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_new(context, count, type, &buffer));
    return buffer;
}

static inline yoke_buffer *filled(yoke_context *context, size_t count, uint32_t value) {
    yoke_buffer *buffer = zeros(context, count, YOKE_U32);
    assert_ok(yoke_buffer_fill(buffer, &value, NULL));
    return buffer;
}

static inline yoke_buffer *view_of(yoke_buffer *parent, size_t start, size_t count) {
    yoke_buffer *view = NULL;
    assert_ok(yoke_buffer_view(parent, start, count, &view));
    return view;
}

static inline uint32_t word_at(yoke_buffer *buffer, size_t index) {
    uint32_t word = 0;
    assert_ok(yoke_buffer_read(buffer, index, 1, &word));
    return word;
}

static inline void check_holds(yoke_buffer *buffer, const void *expected, size_t bytes) {
    void *found = malloc(bytes);
    assert_non_null(found);
    assert_int_equal(yoke_buffer_count(buffer) * yoke_type_size(yoke_buffer_type(buffer)), bytes);
    assert_ok(yoke_buffer_read(buffer, 0, YOKE_ALL, found));
    assert_memory_equal(found, expected, bytes);
    free(found);
}

static inline yoke_device *device_of(yoke_context *context) {
    yoke_device *device = NULL;
    assert_ok(yoke_context_device(context, NULL, &device));
    return device;
}

static inline int64_t attribute(yoke_context *context, const char *name) {
    int64_t value = 0;
    assert_ok(yoke_device_attribute(device_of(context), name, &value));
    return value;
}

static inline void write_bytes(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
}

static inline void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

#endif
