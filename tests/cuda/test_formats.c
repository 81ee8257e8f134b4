/* PTX, C++ symbols, binaries, blobs and JIT options, with no driver and no compiler. */
#include "binary.h"
#include "compilers/cpp/mangled.h"
#include "compilers/cpp/types.h"
#include "compilers/nvrtc/ptx.h"
#include "jit.h"
#include "native.h"

#include <elf.h>

static signature_list read_ptx(const char *ptx) {
    signature_list list = {0};
    assert_int_equal(ptx_read_kernels(ptx, &list), YOKE_OK);
    assert_true(signatures_name(&list));
    return list;
}

static void ptx_tells_sizes_and_some_types(void **state) {
    (void)state;
    signature_list list = read_ptx(
        "// .entry commented(.param .u32 a) {}\r\n/* .entry hidden() {} */\r\n"
        ".file 1 \"a .entry b {\"\r\n"
        ".extern .entry elsewhere(.param .u32 a);\r\n"
        ".visible .entry k(.param .u64 k_param_0, .param .u32 count, .param .s16 k_param_2,\r\n"
        "  .param .f64 k_param_3, .param .b32 k_param_4, .param .align 8 .b8 k_param_5[0x18],\r\n"
        "  .param .u64 .ptr.global.align 16 data) .pragma \"nounroll\"; .reqntid 32, 4 { ret; }\r\n"
        ".entry bare { ret; }");
    assert_int_equal(list.count, 2);
    assert_params(&list, "k", "arg0: b64 = word any x1 (8)",
                  "count: u32 = value signless uint32 x1 (4)", "arg2: s16 = value int16 x1 (2)",
                  "arg3: f64 = value float64 x1 (8)", "arg4: b32 = value any x1 (4)",
                  "arg5: struct(24) = value struct x1 (24)", "data: void* = write any x1 (0)");
    assert_int_equal(list.items[0].params[6].alignment, 16);
    assert_memory_equal(list.items[0].required_group, ((uint64_t[]){32, 4, 1}), 24);
    assert_int_equal(kernel_called(&list, "bare")->param_count, 0);
    signatures_free(&list);
}

static void a_bad_parameter_list_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {".entry k(.param .u32 a .param .u32 b) {}",
                                        ".entry k(.param a) {}", ".entry k(.reg .u32 a) {}",
                                        ".entry k(.param .b8 a[99999999999]) {}",
                                        ".entry k(.param .u32 a, {}"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        signature_list list = {0};
        assert_int_equal(ptx_read_kernels(texts[i], &list), YOKE_ERROR_BUILD);
        signatures_free(&list);
    }
}

/* As from a cubin: `sizes` ends with 0. */
static void add_binary_kernel(signature_list *list, const char *symbol, const uint32_t *sizes) {
    signature *kernel = signatures_add(list, symbol, strlen(symbol));
    assert_non_null(kernel);
    for (; *sizes; sizes++)
        assert_true(signatures_add_bytes(list, kernel, *sizes));
    assert_true(mangled_describe(list, kernel));
}
#define ADD(list, symbol, ...) add_binary_kernel(list, symbol, (const uint32_t[]){__VA_ARGS__, 0})

/* The symbols are g++'s. */
static void cpp_symbols_give_names_and_types(void **state) {
    (void)state;
    signature_list list = {0};
    ADD(&list, "_Z5saxpyPfPKff", 8, 8, 4);
    ADD(&list, "_Z3mixPK6float4S1_PS_S_", 8, 8, 8, 16);
    ADD(&list, "_ZN2ns5scaleIdLi3EEEvPT_PKS1_S1_", 8, 8, 8);
    ADD(&list, "_ZN2ns4moveENS_4BodyEPKS0_PPKf", 24, 8, 8);
    ADD(&list, "_ZN12_GLOBAL__N_14spinEPN4cuda3std7complexIfEES4_b", 8, 8, 1);
    assert_true(signatures_name(&list));
    assert_params(&list, "saxpy", "arg0: float* = write float32 x1 (4)",
                  "arg1: const float* = read float32 x1 (4)", "arg2: float = value float32 x1 (4)");
    assert_params(&list, "mix", "arg0: const float4* = read float32 x4 (16)",
                  "arg1: const float4* = read float32 x4 (16)",
                  "arg2: float4* = write float32 x4 (16)", "arg3: float4 = value float32 x4 (16)");
    assert_params(&list, "ns::scale", "arg0: double* = write float64 x1 (8)",
                  "arg1: const double* = read float64 x1 (8)",
                  "arg2: double = value float64 x1 (8)");
    assert_params(&list, "ns::move", "arg0: Body = value struct x1 (24)",
                  "arg1: const Body* = read any x1 (0)",
                  "arg2: const float** = write signless uint64 x1 (8)");
    assert_params(&list, "spin", "arg0: complex<float>* = write float32 x2 (8)",
                  "arg1: complex<float>* = write float32 x2 (8)", "arg2: bool = value bool x1 (1)");
    signatures_free(&list);
}

static void a_symbol_that_is_not_understood_changes_nothing(void **state) {
    (void)state;
    signature_list list = {0};
    ADD(&list, "_Z4packIJfiEEvDpT_", 4, 4);
    ADD(&list, "_Z5wrongPfd", 8, 4);
    assert_true(signatures_name(&list));
    assert_params(&list, "pack", "arg0: b32 = value any x1 (4)", "arg1: b32 = value any x1 (4)");
    assert_params(&list, "wrong", "arg0: b64 = word any x1 (8)", "arg1: b32 = value any x1 (4)");
    signatures_free(&list);
}

static void overloads_keep_their_symbols(void **state) {
    (void)state;
    signature_list list = {0};
    ADD(&list, "_Z1kPf", 8);
    ADD(&list, "_Z1kPd", 8);
    assert_true(signatures_name(&list));
    assert_string_equal(list.items[0].name, "_Z1kPf");
    assert_string_equal(list.items[1].name, "_Z1kPd");
    signatures_free(&list);

    char symbol[MANGLED_NAME_MAX];
    assert_true(mangled_variable("outer::inner::table", symbol));
    assert_string_equal(symbol, "_ZN5outer5inner5tableE");
}

static void a_blob_carries_signatures_and_an_aligned_image(void **state) {
    (void)state;
    signature_list list = read_ptx(".entry _Z1kPKdi(.param .u64 a, .param .u32 n) .reqntid 8 {}");
    text blob = {0};
    list.note = 1;
    signatures_write(&list, &blob);
    signatures_free(&list);
    assert_int_equal(blob.size % 16, 0);

    const void *image = blob.data;
    size_t left = blob.size + 1;
    assert_int_equal(signatures_read(&test_host, &list, &image, &left), YOKE_OK);
    assert_ptr_equal(image, blob.data + blob.size);
    assert_int_equal(list.note, 1);
    assert_params(&list, "k", "a: const double* = read float64 x1 (8)",
                  "n: int = value int32 x1 (4)");
    assert_int_equal(list.items[0].required_group[0], 8);
    signatures_free(&list);
    for (size_t size = 0; size < blob.size; size++) {
        image = blob.data;
        left = size;
        assert_int_equal(signatures_read(&test_host, &list, &image, &left), YOKE_ERROR_BUILD);
        signatures_free(&list);
    }
    text_free(&blob);
}

static void binaries_that_are_cut_short_are_caught(void **state) {
    (void)state;
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr section;
        char code[16];
    } cubin = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                   .e_machine = EM_CUDA,
                   .e_shoff = 64,
                   .e_shentsize = 64,
                   .e_shnum = 1},
        .section = {.sh_type = SHT_PROGBITS, .sh_offset = 128, .sh_size = 16},
    };
    static const unsigned char fatbin[24] = {0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0, 8};
    assert_int_equal(binary_identify(&cubin, sizeof cubin), BINARY_CUBIN);
    assert_int_equal(binary_identify(fatbin, sizeof fatbin), BINARY_FATBIN);
    for (size_t size = 4; size < sizeof cubin; size++)
        assert_int_equal(binary_identify(&cubin, size), BINARY_TRUNCATED);
    for (size_t size = 4; size < sizeof fatbin; size++)
        assert_int_equal(binary_identify(fatbin, size), BINARY_TRUNCATED);
    assert_int_equal(binary_identify(".version 8.0", 12), BINARY_UNKNOWN);
}

static yoke_status read_jit_options(const char *language, const char *const *words,
                                    jit_options *options) {
    yoke_plugin_source source = {.language = language, .name = "k.ptx", .options = words};
    const yoke_plugin_source *sources[] = {&source};
    yoke_plugin_build build = {.sources = sources, .source_count = 1};
    return jit_options_read(&test_host, &build, options);
}

static void jit_options_are_read_and_unknown_ones_refused(void **state) {
    (void)state;
    static jit_options options;
    enum { LOG_OPTIONS = 4 };
    const char *const good[] = {"-I/x", "-O1", "--maxrregcount=32", "-O2", "-DN=1", NULL};
    assert_int_equal(read_jit_options("ptx", good, &options), YOKE_OK);
    assert_int_equal(options.count, LOG_OPTIONS + 2);
    assert_int_equal(options.keys[LOG_OPTIONS], CU_JIT_OPTIMIZATION_LEVEL);
    assert_int_equal((uintptr_t)options.values[LOG_OPTIONS], 2);
    assert_int_equal(options.keys[LOG_OPTIONS + 1], CU_JIT_MAX_REGISTERS);
    assert_int_equal((uintptr_t)options.values[LOG_OPTIONS + 1], 32);

    const char *const bad[] = {"-O9", NULL};
    assert_int_equal(read_jit_options("ptx", bad, &options), YOKE_ERROR_BUILD);
    assert_contains(last_message, "k.ptx: the driver's compiler has no option '-O9'");
    const char *const nvrtcs[] = {"-std=c++17", NULL};
    assert_int_equal(read_jit_options("cuda", nvrtcs, &options), YOKE_OK);
}

static bool is_reducible(const char *ptx) {
    bool answer = false;
    assert_true(ptx_check_flow(ptx, &answer));
    return answer;
}

static void a_loop_with_two_ways_in_is_found(void **state) {
    (void)state;
#define LOOP "$L1:\n\t@%p1 bra $L12;\n$L2:\n\t@%p2 bra $L2;\n\tbra.uni \t$L1;\n$L12:\n\tret;\n}\n"
    assert_true(is_reducible("{\n\tret;\n}\n"));
    assert_true(is_reducible("{\n\t@%p0 bra $L12;\n" LOOP));
    assert_true(is_reducible("{\n\tbra.uni $L2;\n" LOOP));
    assert_false(is_reducible("{\n\t@!%p0 bra $L2;\n" LOOP));
    assert_false(is_reducible("{\n$F:\n\tret;\n}\n{\n\t@%p0 bra $L2;\n" LOOP));
    /* A label that nothing leads to, as in a build with line numbers. */
    assert_true(is_reducible("{\n\tbra.uni $L1;\n$dead:\n\tbra.uni $L2;\n" LOOP));
    /* Neither the layout of the text nor a comment matters. */
    assert_false(is_reducible("{ @%p0 bra $L2; " LOOP));
    assert_true(is_reducible("{\n/*\n@%p0 bra $L2;\n*/\n" LOOP));
    /* A switch may jump through a table. */
    assert_false(is_reducible("{\n$T: .branchtargets $L1, $L2;\n\tbrx.idx %r1, $T;\n" LOOP));
    assert_true(is_reducible("{\n$T: .branchtargets $L1, $L12;\n\tbrx.idx %r1, $T;\n" LOOP));
    /* Each function has labels of its own. */
    assert_true(is_reducible("{\n" LOOP "{\n\tbra.uni $L2;\n" LOOP));
#undef LOOP
}

/* tests.cmake hides any GPU. */
static void without_a_gpu_the_plugin_loads_and_says_why(void **state) {
    (void)state;
    yoke_context *context = NULL;
    assert_fails(yoke_context_open("backend=cuda", &context), YOKE_ERROR_NO_DEVICE,
                 "NVIDIA's driver");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ptx_tells_sizes_and_some_types),
        cmocka_unit_test(a_bad_parameter_list_is_refused),
        cmocka_unit_test(cpp_symbols_give_names_and_types),
        cmocka_unit_test(a_symbol_that_is_not_understood_changes_nothing),
        cmocka_unit_test(overloads_keep_their_symbols),
        cmocka_unit_test(a_blob_carries_signatures_and_an_aligned_image),
        cmocka_unit_test(binaries_that_are_cut_short_are_caught),
        cmocka_unit_test(jit_options_are_read_and_unknown_ones_refused),
        cmocka_unit_test(a_loop_with_two_ways_in_is_found),
        cmocka_unit_test(without_a_gpu_the_plugin_loads_and_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
