/* Kernel SPIR-V, from the modules that with-modules.sh makes of il.cl. */
#include "shared.h"

typedef struct transform {
    char tag;
    _Alignas(16) float scale[4];
    short shift[3];
} transform;

static yoke_kernel *apply_from(yoke_context *context, const char *path) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_load(context, path, NULL, &program));
    return kernel_of(program, "apply");
}

static yoke_status run(yoke_kernel *apply, float *y, yoke_type type) {
    const float x[4] = {1, 2, 3, 4}, extra[2] = {0, 0.5F};
    const transform t = {.scale = {0, 10}, .shift = {0, 0, 100}};
    return YOKE_LAUNCH(apply, yoke_with_group(YOKE_SIZE(4), 4, 1, 1), YOKE_ARRAY(y, 4, type),
                       YOKE_ARRAY(x, 4, YOKE_F32), YOKE_BYTES(t), 3, YOKE_LOCAL(sizeof x),
                       YOKE_ARRAY(extra, 2, YOKE_F32));
}

static void check_answer(yoke_kernel *apply) {
    float y[4] = {0};
    assert_ok(run(apply, y, YOKE_F32));
    assert_memory_equal(y, ((float[]){140.5F, 130.5F, 120.5F, 110.5F}), sizeof y);
}

static void a_module_runs_with_checked_arguments_also_from_the_cache(void **state) {
    yoke_kernel *apply = apply_from(*state, "named.spv");
    assert_string_equal(yoke_kernel_signature(apply),
                        "apply(float* y, const float* x, struct.transform t, int last, "
                        "local float* scratch, const float2* extra)");
    assert_int_equal(param_of(apply, 0).alignment, 16);
    assert_int_equal(param_of(apply, 2).size, sizeof(transform));
    assert_int_equal(param_of(apply, 3).flags, YOKE_PARAM_SIGNLESS);
    check_answer(apply);
    float y[4] = {0};
    assert_fails(run(apply, y, YOKE_I32), YOKE_ERROR_ARGUMENT, "parameter 'y' is float*");

    yoke_context *later = open_context(OPENCL);
    check_answer(apply_from(later, "named.spv"));
    assert_int_equal(stats_of(later).cache_hits, 1);
    assert_ok(yoke_context_close(later));
}

static void a_module_without_names_and_with_wide_vectors_runs(void **state) {
    yoke_kernel *apply = apply_from(*state, "wide.spv");
    assert_string_equal(param_of(apply, 1).name, "arg1");
    assert_int_equal(param_of(apply, 1).alignment, 128);
    check_answer(apply);
}

static yoke_status build_bytes(yoke_context *context, const void *data, size_t size) {
    yoke_source source = {
        .struct_size = sizeof source, .data = data, .size = size, .language = "spirv"};
    yoke_program_params params = {
        .struct_size = sizeof params, .sources = &source, .source_count = 1};
    yoke_program *program = NULL;
    return yoke_program_create(context, &params, &program);
}

static void a_module_that_cannot_run_says_why(void **state) {
    static char bytes[1 << 16];
    FILE *file = fopen("named.spv", "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    assert_fails(build_bytes(*state, bytes, size - 4), YOKE_ERROR_BUILD, "is not valid SPIR-V");
    assert_fails(build_bytes(*state, bytes, size - 1), YOKE_ERROR_BUILD, "is not valid SPIR-V");
    yoke_program *program = NULL;
    assert_fails(yoke_program_load(*state, "narrow-pointers.spv", NULL, &program), YOKE_ERROR_BUILD,
                 "compile for spir64");
}

static bool takes_spirv(void) {
    yoke_context *context = open_context(OPENCL);
    const char *const *language = device_info_of(context).languages;
    while (*language && strcmp(*language, "spirv") != 0)
        language++;
    bool found = *language != NULL;
    assert_ok(yoke_context_close(context));
    return found;
}

int main(void) {
    require_device(OPENCL);
    if (!takes_spirv()) {
        puts("skipped: the OpenCL device takes no SPIR-V (conda-forge's pocl-cpu 7 does)");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        opencl_test(a_module_runs_with_checked_arguments_also_from_the_cache),
        opencl_test(a_module_without_names_and_with_wide_vectors_runs),
        opencl_test(a_module_that_cannot_run_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
