/* Building OpenCL C: messages, options, signatures, and programs from the cache. */
#include "shared.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void save(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static yoke_status load(yoke_context *context, const char *path, const char *options) {
    yoke_program *program = NULL;
    return yoke_program_load(context, path, options, &program);
}

static void an_error_names_the_user_s_file_and_line_and_prints_nothing(void **state) {
    save("it's \"mine\".cl", "// one\nkernel void f(global int *x) {\n  x[0] = missing;\n}");
    int terminal = dup(STDERR_FILENO), capture = creat("stderr.txt", 0600);
    assert_int_equal(dup2(capture, STDERR_FILENO), STDERR_FILENO);
    yoke_status status = load(*state, "it's \"mine\".cl", "-DA=1 -DB");
    assert_int_equal(dup2(terminal, STDERR_FILENO), STDERR_FILENO);
    assert_fails(status, YOKE_ERROR_BUILD, "it's \"mine\".cl:3:");
    assert_int_equal(lseek(capture, 0, SEEK_END), 0);
    close(terminal);
    close(capture);
}

static void an_unknown_option_is_named(void **state) {
    save("plain.cl", "kernel void f(int a) {}");
    assert_fails(load(*state, "plain.cl", "-DA --no-such-option"), YOKE_ERROR_BUILD,
                 "--no-such-option");
}

static int answer_of_file(const char *path, const char *options) {
    yoke_context *context = open_context(OPENCL);
    yoke_program *program = NULL;
    assert_ok(yoke_program_load(context, path, options, &program));
    int answer = result_of(kernel_of(program, "f"));
    assert_ok(yoke_context_close(context));
    return answer;
}

static void folders_and_macros_may_hold_spaces_and_a_changed_header_is_seen(void **state) {
    const char *options = "-I 'my headers' -D 'SUM=(1 + 2)' -DGONE -UGONE";
    assert_int_equal(mkdir("my headers", 0700), 0);
    save("uses.cl", "#include \"k.h\"\n#ifndef GONE\n"
                    "kernel void f(global int *x) { x[0] = K * SUM; }\n#endif");
    save("my headers/k.h", "#define K 10\n");
    assert_int_equal(answer_of_file("uses.cl", options), 30);
    save("my headers/k.h", "#define K 20\n");
    assert_int_equal(answer_of_file("uses.cl", options), 60);
    save("my headers/k.h", "\n#error broken\n");
    assert_fails(load(*state, "uses.cl", options), YOKE_ERROR_BUILD, "my headers/k.h:2:");
}

static const char typed[] =
    "typedef double real;\n"
    "typedef unsigned count;\n"
    "typedef float3 point;\n"
    "typedef struct { char tag; real weight; int id; } item;\n"
    "struct hidden;\n"
    "kernel void f(global real *y, global const item *items, item one, constant point *points,\n"
    "              count n, local int *scratch, global float (*rows)[4], global void *any) {\n"
    "    y[0] = items[1].weight + one.weight * one.id + points[1].z + n;\n"
    "}\n"
    "kernel void opaque(global struct hidden *p, real a) {}\n";

static void check_typed(yoke_context *context) {
    yoke_program *program = program_of(context, typed, NULL);
    yoke_kernel *f = kernel_of(program, "f");
    assert_string_equal(yoke_kernel_signature(f),
                        "f(double* y, const item* items, item one, const float3* points, uint n, "
                        "local int* scratch, float* rows, void* any)");
    assert_int_equal(param_of(f, 3).size, 16);
    assert_string_equal(yoke_kernel_signature(kernel_of(program, "opaque")),
                        "opaque(struct hidden* p, double a)");

    struct item {
        char tag;
        double weight;
        int id;
    } items[2] = {{0}, {'a', 0.5, 0}}, one = {'b', 10, 3};
    assert_int_equal(param_of(f, 2).type, YOKE_STRUCT(sizeof one));
    double y = 0;
    float points[8] = {[6] = 200}, rows[4] = {0};
    assert_ok(YOKE_LAUNCH(f, YOKE_SIZE(1), YOKE_ARRAY(&y, 1, YOKE_F64),
                          YOKE_ARRAY(items, 2, YOKE_STRUCT(sizeof one)), YOKE_BYTES(one),
                          YOKE_ARRAY(points, 8, YOKE_F32), 4000, YOKE_LOCAL(4),
                          YOKE_ARRAY(rows, 4, YOKE_F32), YOKE_ARRAY(NULL, 0, YOKE_U8)));
    assert_true(y == 4230.5);
}

static void typedefs_are_resolved_and_come_back_from_the_cache(void **state) {
    if (!(device_info_of(*state).flags & YOKE_DEVICE_FP64)) {
        print_message("skipped: the device has no doubles\n");
        skip();
    }
    check_typed(*state);
    yoke_context *later = open_context(OPENCL);
    check_typed(later);
    assert_int_equal(stats_of(later).cache_hits, 1);
    assert_int_equal(stats_of(later).compiles, 0);
    assert_ok(yoke_context_close(later));
}

static void a_program_of_many_kernels_comes_back_from_the_cache(void **state) {
    const char *text = "#define K(n) kernel void k##n(global int *x) { x[0] = n; }\n"
                       "#define FIVE(n) K(n##0) K(n##1) K(n##2) K(n##3) K(n##4)\n"
                       "FIVE(1) FIVE(2) FIVE(3) FIVE(4)";
    program_of(*state, text, NULL);
    yoke_context *later = open_context(OPENCL);
    assert_int_equal(result_of(kernel_of(program_of(later, text, NULL), "k32")), 32);
    assert_int_equal(stats_of(later).cache_hits, 1);
    assert_ok(yoke_context_close(later));
}

static void names_of_built_in_functions_stay_as_written(void **state) {
    const char *text = "kernel void step(global int *length) { length[0] = 3; }";
    yoke_kernel *step = kernel_of(program_of(*state, text, NULL), "step");
    assert_string_equal(yoke_kernel_signature(step), "step(int* length)");
    assert_int_equal(result_of(step), 3);
    yoke_context *later = open_context(OPENCL);
    assert_int_equal(result_of(kernel_of(program_of(later, text, NULL), "step")), 3);
    assert_ok(yoke_context_close(later));
}

static yoke_status launch_by_name(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    yoke_status status = yoke_program_kernel(program, name, &kernel);
    return status == YOKE_OK ? YOKE_LAUNCH(kernel, YOKE_SIZE(1), 0) : status;
}

static void other_kinds_of_image_are_refused_and_their_neighbours_run(void **state) {
    yoke_program *program = program_of(*state,
                                       "kernel void reads(read_only image1d_t line) {}\n"
                                       "kernel void f(global int *x) { x[0] = 5; }",
                                       NULL);
    assert_int_not_equal(launch_by_name(program, "reads"), YOKE_OK);
    assert_non_null(strstr(yoke_last_error(), "'line' is a pipe, a queue or an image of another"));
    assert_int_equal(result_of(kernel_of(program, "f")), 5);
}

static uint64_t alignment_with(yoke_context *context, const char *before, const char *options) {
    char text[256];
    (void)snprintf(text, sizeof text, "%s\nkernel void f(global float *x) { *(global T *)x = 1; }",
                   before);
    return param_of(kernel_of(program_of(context, text, options), "f"), 0).alignment;
}

static void only_a_program_that_may_use_wide_types_asks_for_wide_alignment(void **state) {
    save("narrow.h", "typedef float4 T;\n");
    save("outer.h", "#include \"inner.h\"\n");
    save("inner.h", "typedef float8 T;\n");
    assert_int_equal(alignment_with(*state, "#include \"narrow.h\"", "-I."), 16);
    assert_int_equal(alignment_with(*state, "#include \"outer.h\"", "-I."), 128);
    assert_int_equal(alignment_with(*state, "#define H \"inner.h\"\n#include H", "-I."), 128);
    assert_int_equal(alignment_with(*state, "", "-DT=float16"), 128);
    assert_int_equal(alignment_with(*state, "#define V(n) float##n\ntypedef V(8) T;", NULL), 128);
    assert_int_equal(alignment_with(*state, "typedef float\\\n8 T;", NULL), 128);
}

static void sources_link(void **state) {
    const char *texts[] = {"int twice(int);\nkernel void f(global int *x) { x[0] = twice(21); }",
                           "int twice(int n) { return 2 * n; }"};
    yoke_source sources[2];
    for (size_t i = 0; i < 2; i++)
        sources[i] = (yoke_source){
            .struct_size = sizeof *sources, .data = texts[i], .size = strlen(texts[i])};
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = sources,
                                  .source_count = 2,
                                  .flags = YOKE_PROGRAM_LINK};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(*state, &params, &program));
    assert_int_equal(result_of(kernel_of(program, "f")), 42);
}

int main(void) {
    require_device(OPENCL);
    const struct CMUnitTest tests[] = {
        opencl_test(an_error_names_the_user_s_file_and_line_and_prints_nothing),
        opencl_test(an_unknown_option_is_named),
        opencl_test(folders_and_macros_may_hold_spaces_and_a_changed_header_is_seen),
        opencl_test(typedefs_are_resolved_and_come_back_from_the_cache),
        opencl_test(a_program_of_many_kernels_comes_back_from_the_cache),
        opencl_test(names_of_built_in_functions_stay_as_written),
        opencl_test(other_kinds_of_image_are_refused_and_their_neighbours_run),
        opencl_test(only_a_program_that_may_use_wide_types_asks_for_wide_alignment),
        opencl_test(sources_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
