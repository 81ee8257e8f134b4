/* The three languages, and what is refused before the driver sees it. */
#include "shaders.h"

#include <byteswap.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define STORE(value)                                                                               \
    "layout(binding = 0) buffer Y { uint y[]; };\nvoid main() { y[0] = " value "; }\n"

#define ASSEMBLY_HEAD "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
#define EMPTY_MAIN                                                                                 \
    "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n"                                             \
    "%main = OpFunction %void None %fn\n%top = OpLabel\nOpReturn\nOpFunctionEnd\n"
#define EMPTY_SHADER                                                                               \
    "OpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n"                       \
    "OpExecutionMode %main LocalSize 1 1 1\n" EMPTY_MAIN

static uint32_t stored_by(yoke_context *context, const char *path, const char *options) {
    yoke_program *program = NULL;
    const char *name = NULL;
    assert_ok(yoke_program_load(context, path, options, &program));
    assert_ok(yoke_program_kernel_name(program, 0, &name));
    yoke_buffer *y = zeros(context, 1, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel_in(program, name), YOKE_SIZE(1), y));
    return word_at(y, 0);
}

static yoke_status load(yoke_context *context, const char *path, const char *options) {
    yoke_program *program = NULL;
    return yoke_program_load(context, path, options, &program);
}

static yoke_status assemble(yoke_context *context, const char *text) {
    yoke_program *program = NULL;
    return yoke_program_from_source(context, text, "spirv-asm", NULL, &program);
}

static void run_glslang(const char *source, const char *target, const char *option) {
    const char *words[] = {"glslangValidator",
                           "--quiet",
                           "-V",
                           "--target-env",
                           target,
                           "-o",
                           "built.spv",
                           source,
                           option,
                           NULL};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ) != 0) {
        print_message("glslangValidator is missing: install glslang-tools\n");
        skip();
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static size_t read_built(uint32_t *words, size_t room) {
    FILE *file = fopen("built.spv", "rb");
    assert_non_null(file);
    size_t count = fread(words, sizeof words[0], room, file);
    assert_int_equal(fclose(file), 0);
    assert_in_range(count, 6, room - 1);
    return count;
}

static void defines_reach_the_shader(void **state) {
    write_text("k.comp", GLSL STORE("A + B + C"));
    assert_int_equal(stored_by(*state, "k.comp", "-DA=40 -D B '-DC=(3 - 2)' -cl-mad-enable"), 42);
    assert_fails(load(*state, "k.comp", "--fast"), YOKE_ERROR_BUILD, "no option '--fast'");
}

static void includes_need_no_extension_line(void **state) {
    assert_int_equal(mkdir("lib", 0700) | mkdir("lib/deep", 0700) | mkdir("src", 0700), 0);
    write_text("src/near.h", "\xef\xbb\xbf#define NEAR 1\r\n");
    write_text("lib/deep/far.h", "#include \"next.h\"\n#define FAR (10 + NEXT)");
    write_text("lib/deep/next.h", "#define NEXT 100\n");
#define INCLUDES                                                                                   \
    "#include \"near.h\"\n#include <deep/far.h>\n#if 0\n#include \"absent.h\"\n#endif\n"
    write_text("src/plain.comp", GLSL INCLUDES STORE("NEAR + FAR"));
    write_text("src/stated.comp", GLSL
               "#extension GL_GOOGLE_include_directive : require\n" INCLUDES STORE("NEAR + FAR"));
    assert_int_equal(stored_by(*state, "src/plain.comp", "-Ilib"), 111);
    assert_int_equal(stored_by(*state, "src/stated.comp", "-Ilib"), 111);
    write_text("lib/deep/next.h", "#define NEXT 200\n");
    assert_int_equal(stored_by(*state, "src/plain.comp", "-Ilib"), 211);
}

static void errors_name_the_users_file_and_line(void **state) {
    write_text("good.h", "// one\n// two\n");
    write_text("bad.h", "\nint broken = ;\n");
    write_text("loop.h", "#include \"loop.h\"\n");
    write_text("k.comp", GLSL "#include \"good.h\"\n" STORE("missing"));
    assert_fails(load(*state, "k.comp", "-DX=1"), YOKE_ERROR_BUILD, "k.comp:4: error: 'missing'");
    write_text("k.comp", GLSL "#include \"bad.h\"\n" STORE("1"));
    assert_fails(load(*state, "k.comp", NULL), YOKE_ERROR_BUILD, "bad.h:2: error");
    write_text("k.comp", GLSL "#include \"absent.h\"\n" STORE("1"));
    assert_fails(load(*state, "k.comp", NULL), YOKE_ERROR_BUILD, "absent.h: no such file");
    write_text("k.comp", GLSL "#include \"loop.h\"\n" STORE("1"));
    assert_fails(load(*state, "k.comp", NULL), YOKE_ERROR_BUILD, "included too deeply");
    write_text("k.spvasm", ASSEMBLY_HEAD "OpNonsense\n");
    assert_fails(load(*state, "k.spvasm", NULL), YOKE_ERROR_BUILD, "k.spvasm:3:1: error");
}

static void headers_that_multiply_are_refused(void **state) {
    write_text("common.h", "#include \"a.h\"\n#include \"b.h\"\n");
    write_text("a.h", "#include \"common.h\"\n");
    write_text("b.h", "#include \"common.h\"\n");
    write_text("k.comp", GLSL "#include \"common.h\"\n" STORE("1"));
    assert_fails(load(*state, "k.comp", NULL), YOKE_ERROR_BUILD, "give it an #ifndef guard");
    write_text("common.h", "#ifndef C\n#define C 5\n#include \"a.h\"\n#include \"b.h\"\n#endif\n");
    write_text("k.comp", GLSL "#include \"common.h\"\n" STORE("C"));
    assert_int_equal(stored_by(*state, "k.comp", NULL), 5);

    /* No cycle: each of 40 headers includes the next one twice. */
    for (int level = 0; level <= 40; level++) {
        char name[16], text[64];
        (void)snprintf(name, sizeof name, "%d.h", level);
        (void)snprintf(text, sizeof text, "#include \"%d.h\"\n#include \"%d.h\"\n", level + 1,
                       level + 1);
        write_text(name, level < 40 ? text : "");
    }
    write_text("k.comp", GLSL "#include \"0.h\"\n" STORE("1"));
    assert_fails(load(*state, "k.comp", NULL), YOKE_ERROR_BUILD, "too often");
}

/* Each item takes the number of its neighbour in the subgroup. */
static void a_capability_newer_than_the_headers_runs_or_blames_the_device(void **state) {
    yoke_program *program = NULL;
    yoke_status status = yoke_program_from_source(
        *state,
        "OpCapability Shader\nOpCapability GroupNonUniform\nOpCapability GroupNonUniformRotateKHR\n"
        "OpExtension \"SPV_KHR_subgroup_rotate\"\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %main \"rotate\" %id\nOpExecutionMode %main LocalSize 4 1 1\n"
        "OpDecorate %id BuiltIn LocalInvocationIndex\nOpDecorate %row ArrayStride 4\n"
        "OpDecorate %B Block\nOpMemberDecorate %B 0 Offset 0\n"
        "OpDecorate %y DescriptorSet 0\nOpDecorate %y Binding 0\n"
        "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%u = OpTypeInt 32 0\n"
        "%row = OpTypeRuntimeArray %u\n%B = OpTypeStruct %row\n%in = OpTypePointer Input %u\n"
        "%pB = OpTypePointer StorageBuffer %B\n%pu = OpTypePointer StorageBuffer %u\n"
        "%c0 = OpConstant %u 0\n%c1 = OpConstant %u 1\n%subgroup = OpConstant %u 3\n"
        "%y = OpVariable %pB StorageBuffer\n%id = OpVariable %in Input\n"
        "%main = OpFunction %void None %fn\n%top = OpLabel\n%i = OpLoad %u %id\n"
        "%next = OpGroupNonUniformRotateKHR %u %subgroup %i %c1\n"
        "%to = OpAccessChain %pu %y %c0 %i\nOpStore %to %next\nOpReturn\nOpFunctionEnd\n",
        "spirv-asm", NULL, &program);
    if (status != YOKE_OK) {
        assert_fails(status, YOKE_ERROR_BUILD, "RotateKHR, which is not available on ");
        print_message("%s\n", yoke_last_error());
        return;
    }
    yoke_buffer *y = zeros(*state, 4, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel_in(program, "rotate"), YOKE_SIZE(4), y));
    assert_int_equal(word_at(y, 2), 3);
}

static void a_shader_must_start_with_a_late_version(void **state) {
    static const char *const bad[] = {STORE("1"), "#version 140\n" STORE("1"), "/* #version 450",
                                      ""};
    yoke_program *program = NULL;
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_fails(build_glsl(*state, bad[i], NULL, &program), YOKE_ERROR_BUILD,
                     "starts with #version 450");
    assert_ok(build_glsl(*state, "/* a\n */ // b\n\n # version 430\n" STORE("1"), NULL, &program));
}

static void a_shader_saved_on_windows_builds(void **state) {
    write_text("k.comp", "\xef\xbb\xbf// note\r\n#version 450\r\n" STORE("7"));
    assert_int_equal(stored_by(*state, "k.comp", NULL), 7);
}

static void binaries_run_as_glslang_built_them(void **state) {
    static const struct {
        const char *target, *option, *signature;
    } builds[] = {
        {"vulkan1.0", NULL, "built(uint* y, const uint* x, uint a)"},
        {"vulkan1.0", "-g0", "built(uint* arg0, const uint* arg1, uint arg2)"},
        {"vulkan1.1", "-g", "built(uint* y, const uint* x, uint a)"},
        {"vulkan1.2", "-g0", "built(uint* arg0, const uint* arg1, uint arg2)"},
        {"vulkan1.3", NULL, "built(uint* y, const uint* x, uint a)"},
    };
    write_text("k.comp", AXPY);
    bool has_1_3 = attribute(*state, "api_version") >= (1 << 22 | 3 << 12);
    for (size_t i = 0; i < COUNT(builds) - !has_1_3; i++) {
        run_glslang("k.comp", builds[i].target, builds[i].option);
        yoke_program *program = NULL;
        assert_ok(yoke_program_load(*state, "built.spv", NULL, &program));
        yoke_kernel *kernel = kernel_in(program, "built");
        assert_string_equal(yoke_kernel_signature(kernel), builds[i].signature);
        yoke_buffer *y = filled(*state, 100, 1);
        assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(100), y, filled(*state, 100, 5), 3));
        assert_int_equal(word_at(y, 99), 16);
    }
}

static void a_big_endian_binary_runs(void **state) {
    uint32_t words[1024];
    write_text("k.comp", GLSL STORE("9"));
    run_glslang("k.comp", "vulkan1.0", NULL);
    size_t count = read_built(words, COUNT(words));
    for (size_t i = 0; i < count; i++)
        words[i] = bswap_32(words[i]);
    write_bytes("k.spv", words, count * sizeof words[0]);
    assert_int_equal(stored_by(*state, "k.spv", NULL), 9);
}

static void a_binary_cut_anywhere_is_called_truncated(void **state) {
    uint32_t words[1024];
    write_text("k.comp", GLSL STORE("9"));
    run_glslang("k.comp", "vulkan1.0", NULL);
    size_t bytes = read_built(words, COUNT(words)) * sizeof words[0];
    for (size_t cut = 1; cut < bytes; cut += cut < 32 ? 1 : 4) {
        write_bytes("k.spv", words, cut);
        assert_fails(load(*state, "k.spv", NULL), YOKE_ERROR_BUILD, "k.spv is truncated");
    }
}

static void the_code_shown_assembles_and_runs(void **state) {
    write_text("k.comp", GLSL STORE("5"));
    run_glslang("k.comp", "vulkan1.0", NULL);
    const char *sources[] = {"k.comp", "built.spv"};
    for (size_t i = 0; i < COUNT(sources); i++) {
        yoke_program *program = NULL;
        const char *code = NULL;
        assert_ok(yoke_program_load(*state, sources[i], NULL, &program));
        assert_ok(yoke_program_code(program, NULL, &code));
        write_text("k.spvasm", code);
        assert_int_equal(stored_by(*state, "k.spvasm", NULL), 5);
        write_text("k.spvasm", strstr(code, "OpCapability")); /* without its version */
        assert_int_equal(stored_by(*state, "k.spvasm", NULL), 5);
    }
}

static void unusable_modules_are_refused_with_the_reason(void **state) {
    static const char *const cases[][2] = {
        {ASSEMBLY_HEAD "OpEntryPoint GLCompute %main \"main\"\n" EMPTY_MAIN, "not valid SPIR-V"},
        {ASSEMBLY_HEAD "OpEntryPoint Vertex %main \"main\"\n" EMPTY_MAIN, "not a compute shader"},
        {"OpCapability Shader\nOpCapability Geometry\n" EMPTY_SHADER,
         "needs the capability Geometry, which is not available"},
        {"OpCapability Shader\nOpExtension \"SPV_KHR_multiview\"\n" EMPTY_SHADER,
         "needs the extension SPV_KHR_multiview"},
        {"", "truncated"},
    };
    assert_ok(assemble(*state, "OpCapability Shader\n" EMPTY_SHADER));
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(assemble(*state, cases[i][0]), YOKE_ERROR_BUILD, cases[i][1]);
    write_text("text.spv", GLSL STORE("1"));
    assert_fails(load(*state, "text.spv", NULL), YOKE_ERROR_BUILD, "not a SPIR-V binary");
}

static void what_yoke_cannot_pass_is_refused(void **state) {
    static const char *const cases[][2] = {
        {GLSL "layout(binding = 0, rgb10_a2) uniform image2D picture;\n"
              "void main() { imageStore(picture, ivec2(0), vec4(1)); }",
         "'picture' is an image whose channels are not"},
        {GLSL "layout(binding = 1) uniform samplerCube map;\n" STORE(
             "uint(textureLod(map, vec3(0), 0).x)"),
         "'map' is another kind of image"},
        {GLSL "layout(binding = 1) buffer P { uint v[]; } parts[4];\n" STORE("parts[1].v[0]"),
         "'parts' is an array of descriptors"},
        {GLSL "#extension GL_EXT_buffer_reference : require\n"
              "layout(buffer_reference) buffer R { uint v; };\n"
              "layout(push_constant) uniform P { R r; };\n" STORE("r.v"),
         "buffer references"},
        {GLSL "layout(push_constant) uniform P { uint v[1000]; };\n" STORE("v[0]"),
         "4000 bytes of push constants, and the device's maxPushConstantsSize"},
        {GLSL "shared uint s[1000000];\n" STORE("s[y[0]]"),
         "4000000 bytes of shared memory, and the device's maxComputeSharedMemorySize"},
        {GLSL "layout(local_size_x = 128, local_size_y = 128) in;\n" STORE("1"),
         "16384 items in a group, and the device's maxComputeWorkGroupInvocations"},
    };
    yoke_program *program = NULL;
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_fails(build_glsl(*state, cases[i][0], NULL, &program), YOKE_ERROR_BUILD,
                     cases[i][1]);
}

static void another_context_loads_the_cached_build(void **state) {
    write_text("cached.comp", GLSL STORE("12345"));
    assert_int_equal(stored_by(*state, "cached.comp", NULL), 12345);
    yoke_context *other = open_context("backend=spirv");
    assert_int_equal(stored_by(other, "cached.comp", NULL), 12345);
    assert_int_equal(stats_of(other).compiles, 0);
    assert_int_equal(stats_of(other).cache_hits, 1);
    assert_ok(yoke_context_close(other));
}

int main(void) {
    require_spirv();
    const struct CMUnitTest tests[] = {
        TEST(defines_reach_the_shader),
        TEST(includes_need_no_extension_line),
        TEST(errors_name_the_users_file_and_line),
        TEST(headers_that_multiply_are_refused),
        TEST(a_capability_newer_than_the_headers_runs_or_blames_the_device),
        TEST(a_shader_must_start_with_a_late_version),
        TEST(a_shader_saved_on_windows_builds),
        TEST(binaries_run_as_glslang_built_them),
        TEST(a_big_endian_binary_runs),
        TEST(a_binary_cut_anywhere_is_called_truncated),
        TEST(the_code_shown_assembles_and_runs),
        TEST(unusable_modules_are_refused_with_the_reason),
        TEST(what_yoke_cannot_pass_is_refused),
        TEST(another_context_loads_the_cached_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
