/* CUDA C through NVRTC, with no driver. */
#include "binary.h"
#include "compilers/nvrtc/nvrtc.h"
#include "native.h"

#include <signal.h>

enum { NEWEST_DRIVER = 20 };

static nvrtc compiler;
static compiler_output output;
static const char *const none[] = {NULL};

static int forget(void **state) {
    (void)state;
    compiler_output_free(&output);
    output = (compiler_output){0};
    return 0;
}

static yoke_status compile_for(int sm, const char *code, const char *const *options,
                               const char *const *expressions) {
    yoke_plugin_source source = {.language = "cuda",
                                 .name = "my kernels.cu",
                                 .data = code,
                                 .size = strlen(code),
                                 .options = options};
    const yoke_plugin_source *sources[] = {&source};
    yoke_plugin_build build = {
        .sources = sources, .source_count = 1, .name_expressions = expressions};
    forget(NULL);
    yoke_status status = nvrtc_compile(&test_host, &(nvrtc_target){&compiler, sm}, &build, &output);
    assert_true(signatures_name(&output.kernels));
    return status;
}

static void compile(const char *code, const char *const *options, const char *const *expressions) {
    if (compile_for(80, code, options, expressions) != YOKE_OK)
        fail_msg("%s\n%s", last_message, text_string(&output.log));
}

static void note_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)info, (void)context;
}

/* It must be the first test: NVRTC touches the handlers only in its first compile. */
static void signal_handlers_stay_as_they_were(void **state) {
    (void)state;
    struct sigaction mine = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO}, before, after;
    assert_int_equal(sigaction(SIGTERM, &mine, &before), 0);
    compile("__global__ void k() {}", none, none);
    assert_int_equal(sigaction(SIGTERM, &before, &after), 0);
    assert_true(after.sa_sigaction == note_signal);
    assert_int_equal(after.sa_flags & (SA_SIGINFO | SA_RESTART), SA_SIGINFO);
}

/* NVRTC has one code generator for the architectures from 10.0 on, and another for the older. */
static void signatures_have_names_constness_and_sizes(void **state) {
    (void)state;
    static const char code[] =
        "typedef float real; typedef struct { float x; double y; } Body; enum Side { LEFT };\n"
        "#define KERNEL(name, ...) extern \"C\" __global__ void name(__VA_ARGS__)\n"
        "KERNEL(all, real *__restrict__ y, const real *x, Body one, const Body *bodies, float3 v,\n"
        "       Side side, bool flag, void *raw, const int (*rows)[4], unsigned long long, \n"
        "       const uchar4 *const pixels) { y[0] = x[0] * one.x + bodies->y; }\n"
        "__global__ void plain(const double *x, const int n) {}\n"
        "__global__ void empty() {}\n";
    for (int sm = 80; sm <= 120; sm += 40) {
        assert_int_equal(compile_for(sm, code, none, none), YOKE_OK);
        assert_params(&output.kernels, "all", "y: float* = write float32 x1 (4)",
                      "x: const float* = read float32 x1 (4)", "one: Body = value struct x1 (16)",
                      "bodies: const Body* = read struct x1 (16)",
                      "v: float3 = value float32 x3 (12)",
                      "side: Side = value signless int32 x1 (4)", "flag: bool = value bool x1 (1)",
                      "raw: void* = write any x1 (0)", "rows: const int* = read int32 x1 (4)",
                      "arg9: unsigned long long = value uint64 x1 (8)",
                      "pixels: const uchar4* = read uint8 x4 (4)");
        assert_params(&output.kernels, "plain", "x: const double* = read float64 x1 (8)",
                      "n: int = value int32 x1 (4)");
        assert_int_equal(kernel_called(&output.kernels, "empty")->param_count, 0);
    }
}

static void templates_go_by_their_name_expressions(void **state) {
    (void)state;
    compile("namespace ns { template <class T, int N> __global__ void scale(T *y, T k) { *y *= k * "
            "N; } }\n"
            "template <class... T> __global__ void pack(int *out, T... values) { *out = 1; }\n",
            none,
            (const char *const[]){"ns::scale<float, 2>", "ns::scale<short,3>", "ns::scale<float,2>",
                                  "pack<float, long>", NULL});
    assert_int_equal(output.kernels.count, 4);
    assert_params(&output.kernels, "ns::scale<float, 2>", "y: float* = write float32 x1 (4)",
                  "k: float = value float32 x1 (4)");
    assert_params(&output.kernels, "ns::scale<short,3>", "y: short* = write int16 x1 (2)",
                  "k: short = value int16 x1 (2)");
    assert_string_equal(kernel_called(&output.kernels, "ns::scale<float,2>")->entry,
                        kernel_called(&output.kernels, "ns::scale<float, 2>")->entry);
    const signature *pack = kernel_called(&output.kernels, "pack<float, long>");
    assert_contains(param_text(pack, 1), "float = value float32");
    assert_contains(param_text(pack, 2), "long = value int64");
    assert_string_not_equal(pack->params[1].name, pack->params[2].name);
}

static void the_toolkits_headers_are_found(void **state) {
    (void)state;
    if (!*compiler.include) {
        print_message("%s\n", compiler.advice.text);
        skip();
    }
    compile("#include <cuda_fp16.h>\n#include <cuda/std/cstdint>\n"
            "__global__ void k(half2 *y, half a, cuda::std::uint16_t n) { y->x = a; }",
            none, none);
    assert_params(&output.kernels, "k", "y: __half2* = write float16 x2 (4)",
                  "a: __half = value float16 x1 (2)", "n: unsigned short = value uint16 x1 (2)");
}

static void the_result_is_a_cubin_or_else_ptx_for_a_newer_device(void **state) {
    (void)state;
    static const char code[] = "__global__ void k(T *y) { *y = 1; }";
    const char *const options[] = {"-DT=int", "-O3", "-lineinfo", "--dopt=on", NULL};
    compile(code, options, none);
    assert_int_equal(binary_identify(output.code.data, output.code.size), BINARY_CUBIN);
    assert_contains(output.listing.data, ".target sm_80");
    assert_params(&output.kernels, "k", "y: int* = write int32 x1 (4)");

    assert_int_equal(compile_for(990, code, options, none), YOKE_OK);
    assert_string_equal(output.code.data, output.listing.data);
    assert_contains(output.listing.data, ".entry _Z1kPi");
}

static void macros_of_any_name_can_be_defined(void **state) {
    (void)state;
    compile("#if ON != 1 || defined GONE\n#error macros\n#endif\n"
            "__global__ void k(T *y) { *y = TWICE(N); assert(*y); }",
            (const char *const[]){"-DT=double", "-DN=4", "-DON", "-DGONE", "-UGONE", "-DNDEBUG",
                                  "-DTWICE(x)=(2 * (x))", NULL},
            none);
    assert_params(&output.kernels, "k", "y: double* = write float64 x1 (8)");
    assert_null(strstr(output.listing.data, "assertfail"));
}

static void errors_name_the_users_file_and_line(void **state) {
    (void)state;
    assert_int_equal(compile_for(80, "\n\n__global__ void k() { nothing = 1; }", none, none),
                     YOKE_ERROR_BUILD);
    assert_contains(last_message, "my kernels.cu does not compile");
    assert_contains(text_string(&output.log), "my kernels.cu(3): error");
    assert_int_equal(compile_for(80, "", (const char *const[]){"--tomato", NULL}, none),
                     YOKE_ERROR_BUILD);
    assert_contains(text_string(&output.log), "--tomato");
    assert_int_equal(compile_for(80, "", none, (const char *const[]){"absent<int>", NULL}),
                     YOKE_ERROR_BUILD);
    assert_contains(text_string(&output.log), "absent");
}

static void a_source_with_no_debug_build_keeps_what_its_symbols_tell(void **state) {
    (void)state;
    compile("#ifdef __CUDACC_DEBUG__\n#error no\n#endif\n__global__ void k(const float *x) {}",
            none, none);
    assert_params(&output.kernels, "k", "arg0: const float* = read float32 x1 (4)");
    assert_contains(text_string(&output.log), "does not compile with -G");
}

static void a_wrong_library_is_explained(void **state) {
    (void)state;
    static nvrtc other;
    nvrtc_open(&other, &(nvrtc_settings){"/absent/libnvrtc.so", "", NEWEST_DRIVER, 90});
    assert_false(other.usable);
    assert_contains(other.advice.text, "/absent/libnvrtc.so: cannot open");
    nvrtc_open(&other, &(nvrtc_settings){"libm.so.6", "", NEWEST_DRIVER, 90});
    assert_false(other.usable);
    assert_contains(other.advice.text, "lacks functions");
}

int main(void) {
    nvrtc_open(&compiler, &(nvrtc_settings){"", "", NEWEST_DRIVER, 90});
    if (!compiler.usable) {
        printf("skipped: no NVRTC is installed\n");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signal_handlers_stay_as_they_were),
        cmocka_unit_test(signatures_have_names_constness_and_sizes),
        cmocka_unit_test(templates_go_by_their_name_expressions),
        cmocka_unit_test(the_toolkits_headers_are_found),
        cmocka_unit_test(the_result_is_a_cubin_or_else_ptx_for_a_newer_device),
        cmocka_unit_test(macros_of_any_name_can_be_defined),
        cmocka_unit_test(errors_name_the_users_file_and_line),
        cmocka_unit_test(a_source_with_no_debug_build_keeps_what_its_symbols_tell),
        cmocka_unit_test(a_wrong_library_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, forget);
}
