/* CUDA C, PTX, cubins, fatbins and linking, on a GPU. */
#include "gpu.h"

#include <unistd.h>

#define PTX_HEAD ".version 7.0\n.target sm_52\n.address_size 64\n"

static const char add_ptx[] =
    PTX_HEAD ".visible .entry add(.param .u64 out, .param .u32 k, .param .u64 wide) {\n"
             "  .reg .u64 %p, %w; .reg .u32 %a, %b;\n"
             "  ld.param.u64 %p, [out]; ld.param.u32 %a, [k]; ld.param.u64 %w, [wide];\n"
             "  cvt.u32.u64 %b, %w; add.u32 %a, %a, %b; st.u32 [%p], %a; ret; }\n";

static yoke_source text_source(const char *language, const char *text) {
    return (yoke_source){.struct_size = sizeof(yoke_source),
                         .data = text,
                         .size = strlen(text),
                         .language = language};
}

static void cuda_c_runs_with_checked_arguments(void **state) {
    (void)state;
    typedef struct {
        float scale;
        double shift;
    } affine;
    yoke_kernel *map = kernel_of(
        cuda_program("struct Affine { float scale; double shift; };\n"
                     "__global__ void map(int *y, const int *x, Affine f, int3 v, int n) {\n"
                     "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                     "  if (i < n) y[i] = x[i] * f.scale + f.shift + v.z + i; }"),
        "map");
    assert_string_equal(yoke_kernel_signature(map),
                        "map(int* y, const int* x, Affine f, int3 v, int n)");
    yoke_buffer *x = zeros(1001, YOKE_I32);
    yoke_buffer *y = zeros(1001, YOKE_I32);
    affine f = {2, 30};
    const int v[] = {1, 2, 400};
    assert_ok(yoke_buffer_fill(x, &(int32_t){3}, NULL));
    assert_ok(
        YOKE_LAUNCH(map, YOKE_SIZE(1001), y, x, YOKE_BYTES(f), YOKE_VECTOR(v, 3, YOKE_I32), 1001));
    assert_int_equal(int_at(y, 1000), 1436);
    assert_fails(YOKE_LAUNCH(map, YOKE_SIZE(1), y, zeros(1, YOKE_F64), YOKE_BYTES(f),
                             YOKE_VECTOR(v, 3, YOKE_I32), 1),
                 YOKE_ERROR_ARGUMENT, "parameter 'x' is const int*");
}

static void templates_are_built_by_name_expression(void **state) {
    (void)state;
    yoke_source source =
        text_source("cuda", "template <int N> __global__ void set(int *y) { *y += N; }");
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = &source,
                                  .source_count = 1,
                                  .name_expressions =
                                      (const char *const[]){"set<3>", "set<40>", NULL}};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(ctx, &params, &program));
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_ok(YOKE_LAUNCH(kernel_of(program, "set<3>"), ONE, y));
    assert_ok(YOKE_LAUNCH(kernel_of(program, "set<40>"), ONE, y));
    assert_int_equal(int_at(y, 0), 43);
}

static void ptx_takes_jit_options_and_gives_a_log(void **state) {
    (void)state;
    yoke_program *program = NULL;
    const char *log = NULL;
    assert_ok(yoke_program_from_source(ctx, add_ptx, "ptx", "-v -O2 -maxrregcount=32", &program));
    assert_ok(yoke_program_log(program, NULL, &log));
    assert_non_null(strstr(log, "registers"));
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_ok(YOKE_LAUNCH(kernel_of(program, "add"), ONE, y, -5, 12));
    assert_int_equal(int_at(y, 0), 7);
    assert_fails(YOKE_LAUNCH(kernel_of(program, "add"), ONE, y, 2.5, 1), YOKE_ERROR_ARGUMENT,
                 "'k'");

    assert_fails(
        yoke_program_from_source(ctx, PTX_HEAD ".entry k() { tomato; }", "ptx", NULL, &program),
        YOKE_ERROR_BUILD, "line 4");
    assert_fails(yoke_program_from_source(ctx, "tomato", "cubin", NULL, &program), YOKE_ERROR_BUILD,
                 "no cubin or fatbin");
}

static void check_binary(const char *path) {
    if (access(path, R_OK) != 0) {
        print_message("there is no nvcc to make %s\n", path);
        skip();
    }
    yoke_program *program = NULL;
    assert_ok(yoke_program_load(ctx, path, NULL, &program));
    yoke_buffer *x = zeros(1, YOKE_I32);
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_ok(YOKE_LAUNCH(kernel_of(program, "untyped"), ONE, x, 2, 4.0F));
    assert_ok(YOKE_LAUNCH(kernel_of(program, "typed"), ONE, y, x, 7));
    assert_int_equal(int_at(y, 0), 42);
    assert_fails(YOKE_LAUNCH(kernel_of(program, "typed"), ONE, y, zeros(1, YOKE_F32), 7),
                 YOKE_ERROR_ARGUMENT, "const int*");
    assert_fails(YOKE_LAUNCH(kernel_of(program, "untyped"), ONE, x, y, 4.0F), YOKE_ERROR_ARGUMENT,
                 "arg1");
}

static void a_cubin_runs(void **state) {
    (void)state;
    check_binary("binary.cubin");
}

static void a_fatbin_runs(void **state) {
    (void)state;
    check_binary("binary.fatbin");
}

static void parts_in_several_languages_are_linked(void **state) {
    (void)state;
    yoke_source parts[] = {
        text_source("cuda", "extern \"C\" __device__ int twice(int); __device__ int base();\n"
                            "__global__ void k(int *y, int x) { *y = twice(x) + base(); }"),
        text_source("cuda", "__device__ int base() { return 100; }"),
        text_source("ptx", PTX_HEAD ".visible .func (.param .b32 r) twice(.param .b32 x) {\n"
                                    "  .reg .b32 %a; ld.param.b32 %a, [x]; add.s32 %a, %a, %a;\n"
                                    "  st.param.b32 [r], %a; ret; }\n"),
    };
    yoke_program_params params = {.struct_size = sizeof params,
                                  .sources = parts,
                                  .source_count = 3,
                                  .flags = YOKE_PROGRAM_LINK};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(ctx, &params, &program));
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_ok(YOKE_LAUNCH(kernel_of(program, "k"), ONE, y, 4));
    assert_int_equal(int_at(y, 0), 108);
    params.source_count = 2;
    assert_fails(yoke_program_create(ctx, &params, &program), YOKE_ERROR_BUILD, "twice");
}

static void globals_are_buffers(void **state) {
    (void)state;
    yoke_program *program = cuda_program("namespace ns { __constant__ int step[2]; }\n"
                                         "__device__ int total = 5;\n"
                                         "__global__ void add() { total += ns::step[1]; }");
    yoke_buffer *step = NULL;
    yoke_buffer *total = NULL;
    assert_ok(yoke_program_global(program, NULL, "ns::step", YOKE_I32, &step));
    assert_ok(yoke_program_global(program, NULL, "total", YOKE_I32, &total));
    assert_int_equal(yoke_buffer_count(step), 2);
    assert_ok(yoke_buffer_write(step, 0, 2, (int32_t[]){1, 20}));
    assert_ok(YOKE_LAUNCH(kernel_of(program, "add"), ONE));
    assert_int_equal(int_at(total, 0), 25);
    assert_fails(yoke_program_global(program, NULL, "absent", YOKE_I32, &step),
                 YOKE_ERROR_NOT_FOUND, "'absent'");
}

static void a_second_context_loads_from_the_cache(void **state) {
    (void)state;
    for (uint64_t round = 0; round < 2; round++) {
        yoke_context *own = open_context("backend=cuda, cache_dir=kernels");
        yoke_program *program = NULL;
        int32_t y = 0;
        assert_ok(yoke_program_from_source(own, "__global__ void k(int *y) { *y = 9; }", "cuda",
                                           NULL, &program));
        assert_string_equal(yoke_kernel_signature(kernel_of(program, "k")), "k(int* y)");
        assert_ok(YOKE_LAUNCH(kernel_of(program, "k"), ONE, YOKE_ARRAY(&y, 1, YOKE_I32)));
        assert_int_equal(y, 9);
        assert_int_equal(stats_of(own).cache_hits, round);
        assert_ok(yoke_context_close(own));
    }
}

static void a_jump_into_a_loop_is_built_without_the_optimizer(void **state) {
    (void)state;
    yoke_program *program = cuda_program(
        "__global__ void k(int *x, int n) {\n"
        "  if (x[0]) goto middle;\n"
        "  do { x[1] = x[1] * 3 + x[n]; middle: x[n + 1] += 100 / n + x[1]; } while (--n > 2); }");
    int32_t x[6] = {1, 1, 0, 2, 0, 0};
    assert_ok(YOKE_LAUNCH(kernel_of(program, "k"), ONE, YOKE_ARRAY(x, 6, YOKE_I32), 4));
    assert_memory_equal(x, ((int32_t[]){1, 5, 0, 2, 38, 26}), sizeof x);
    const char *log = NULL;
    assert_ok(yoke_program_log(program, gpu, &log));
    assert_non_null(strstr(log, "a loop has more than one way in"));
}

int main(void) {
    require_device("backend=cuda");
    const struct CMUnitTest tests[] = {
        gpu_test(cuda_c_runs_with_checked_arguments),
        gpu_test(templates_are_built_by_name_expression),
        gpu_test(ptx_takes_jit_options_and_gives_a_log),
        gpu_test(a_cubin_runs),
        gpu_test(a_fatbin_runs),
        gpu_test(parts_in_several_languages_are_linked),
        gpu_test(globals_are_buffers),
        gpu_test(a_jump_into_a_loop_is_built_without_the_optimizer),
        gpu_test(a_second_context_loads_from_the_cache),
    };
    return cmocka_run_group_tests(tests, open_gpu, close_gpu);
}
