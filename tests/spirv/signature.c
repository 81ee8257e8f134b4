/* Parameters and specialization constants, as read from the module. */
#include "shaders.h"

#define ALL_TYPES "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"

static yoke_param param_of(const yoke_kernel *kernel, size_t index) {
    yoke_param param = {.struct_size = sizeof param};
    assert_ok(yoke_kernel_param(kernel, index, &param));
    return param;
}

static void buffers_come_by_set_and_binding(void **state) {
    yoke_kernel *kernel = glsl_kernel(
        *state, GLSL "layout(set = 40, binding = 0) buffer D { uint data[]; } sum;\n"
                     "layout(set = 1, binding = 900) readonly buffer C { uint c[]; };\n"
                     "layout(set = 1, binding = 2) uniform B { uint b; };\n"
                     "layout(set = 0, binding = 7) readonly buffer A { float unused[]; };\n"
                     "void main() { sum.data[0] = 10 * b + c[0]; }");
    assert_string_equal(yoke_kernel_signature(kernel),
                        "k(const float* unused, const uint* b, const uint* c, uint* sum)");
    yoke_buffer *sum = zeros(*state, 1, YOKE_U32);
    /* The second is longer than any uniform range. */
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(*state, 1, YOKE_F32),
                          filled(*state, 100000, 4), filled(*state, 1, 2), sum));
    assert_int_equal(word_at(sum, 0), 42);
}

static void element_types_follow_the_layout(void **state) {
    static const struct {
        const char *block;
        yoke_type type;
        uint32_t width, size;
        uint64_t min_bytes;
    } cases[] = {
        {"buffer B { int v[]; }", YOKE_I32, 1, 4, 0},
        {"buffer B { vec3 v[]; }", YOKE_F32, 3, 16, 0},
        {"buffer B { uvec2 v[10]; }", YOKE_U32, 2, 8, 80},
        {"buffer B { float v[][3]; }", YOKE_F32, 1, 4, 0},
        {"buffer B { mat4 v[]; }", YOKE_F32, 1, 4, 0},
        {"buffer B { Point v[]; }", YOKE_STRUCT(32), 1, 32, 0},
        {"buffer B { uint count; vec4 v[]; }", YOKE_UNKNOWN, 1, 0, 16},
        {"uniform B { float v[4]; }", YOKE_STRUCT(16), 1, 16, 64},
        {"uniform B { float scale; mat3 turn; }", YOKE_UNKNOWN, 1, 0, 60},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[256];
        (void)snprintf(text, sizeof text,
                       GLSL "struct Point { vec4 at; int id; };\n"
                            "layout(binding = 0) %s;\nvoid main() {}",
                       cases[i].block);
        yoke_param param = param_of(glsl_kernel(*state, text), 0);
        assert_int_equal(param.type, cases[i].type);
        assert_int_equal(param.width, cases[i].width);
        assert_int_equal(param.size, cases[i].size);
        assert_int_equal(param.min_bytes, cases[i].min_bytes);
    }
}

/* As "float32[3:16][3:4]/48", or "{name@offset layout ...}/size" for a struct. */
static void spell(const yoke_layout *layout, FILE *to) {
    (void)fputs(layout->field_count ? "{" : yoke_type_name(layout->type), to);
    for (size_t i = 0; i < layout->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(layout, i);
        (void)fprintf(to, "%s%s@%d ", i ? ", " : "", field->name, (int)field->offset);
        spell(field, to);
    }
    (void)fputs(layout->field_count ? "}" : "", to);
    for (uint32_t axis = 0; axis < layout->axes; axis++)
        (void)fprintf(to, "[%d:%d]", (int)layout->shape[axis], (int)layout->strides[axis]);
    (void)fprintf(to, "/%d", (int)layout->size);
}

/* The numbers are worked out from the rules of std140, std430 and the scalar layout. */
static void layouts_follow_the_block_s_rules(void **state) {
    static const char *const cases[][2] = {
        {"(binding = 0) buffer B { mat3 v[]; }", "float32[3:16][3:4]/48"},
        {"(binding = 0) buffer B { mat3 v; }", "float32[3:16][3:4]/48"},
        {"(binding = 0, row_major) buffer B { mat2x3 v[2][2]; }", "float32[3:8][2:4]/24"},
        {"(binding = 0, scalar) buffer B { mat3 v[]; }", "float32[3:12][3:4]/36"},
        {"(binding = 0) uniform B { float v[4]; }", "float32/16"},
        {"(binding = 0) uniform B { vec2 v[4]; }", "float32[2:4]/16"},
        {"(binding = 0) buffer B { Point v[]; }", "{id@0 int32/4, at@16 float32[3:4]/12}/32"},
        {"(binding = 0) buffer B { uint n; Point p[2]; vec3 v[]; }",
         "{n@0 uint32/4, p@16 {id@0 int32/4, at@16 float32[3:4]/12}[2:32]/64, "
         "v@80 float32[0:16][3:4]/0}/80"},
        {"(push_constant) uniform B { layout(offset = 16) mat2 v; }", "float32[2:8][2:4]/16"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[256], found[256] = "";
        (void)snprintf(text, sizeof text,
                       GLSL "#extension GL_EXT_scalar_block_layout : require\n"
                            "struct Point { int id; vec3 at; };\nlayout%s;\nvoid main() {}",
                       cases[i][0]);
        yoke_param param = param_of(glsl_kernel(*state, text), 0);
        assert_non_null(param.layout);
        FILE *to = fmemopen(found, sizeof found, "w");
        spell(param.layout, to);
        assert_int_equal(fclose(to), 0);
        assert_string_equal(found, cases[i][1]);
    }
}

static void wrong_buffers_are_refused(void **state) {
    yoke_kernel *kernel =
        glsl_kernel(*state, GLSL "layout(binding = 0) buffer Y { uint y[8]; };\nvoid main() {}");
    assert_fails(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(*state, 8, YOKE_F32)), YOKE_ERROR_ARGUMENT,
                 "'y' is uint*");
    assert_fails(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(*state, 7, YOKE_U32)), YOKE_ERROR_ARGUMENT,
                 "32");
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), zeros(*state, 8, YOKE_U32)));
}

static void views_of_one_binding_are_one_parameter(void **state) {
    yoke_kernel *kernel =
        glsl_kernel(*state, GLSL "layout(binding = 0) readonly buffer Q { uvec4 quads[]; };\n"
                                 "layout(binding = 0) buffer W { uint words[]; };\n"
                                 "void main() { words[0] = quads[1].x + 1; }");
    assert_int_equal(yoke_kernel_param_count(kernel), 1);
    yoke_buffer *words = filled(*state, 8, 6);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), words));
    assert_int_equal(word_at(words, 0), 7);
}

static void push_constants_land_at_their_offsets(void **state) {
    yoke_kernel *kernel = glsl_kernel(
        *state,
        GLSL "layout(binding = 0) buffer Y { float y[]; };\n"
             "layout(push_constant) uniform P {\n"
             "    layout(offset = 4) bool flag; vec3 way; int after; ivec2 pair; float w[2]; } p;\n"
             "void main() { y[0] = p.flag ? 1 : 0; y[1] = p.way.x; y[2] = p.way.z;\n"
             "    y[3] = p.after; y[4] = p.pair.y; y[5] = p.w[1]; }");
    assert_string_equal(yoke_kernel_signature(kernel),
                        "k(float* y, uint flag, vec3 way, int after, ivec2 pair, struct(8) w)");
    const double way[] = {1.5, 2.5, 3.5};
    const int64_t pair[] = {8, -9};
    const float w[] = {0.25F, 0.75F}, expected[] = {1, 1.5F, 3.5F, -7, -9, 0.75F};
    yoke_buffer *y = zeros(*state, 6, YOKE_F32);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), y, (bool)true, YOKE_VECTOR(way, 3, YOKE_F64),
                          YOKE_NAMED("w", YOKE_BYTES(w)), YOKE_NAMED("after", -7),
                          YOKE_NAMED("pair", YOKE_VECTOR(pair, 2, YOKE_I64))));
    check_holds(y, expected, sizeof expected);
}

static void wide_and_narrow_types_are_enabled(void **state) {
    yoke_program *program = NULL;
    yoke_status status =
        build_glsl(*state,
                   GLSL ALL_TYPES "layout(binding = 0) buffer Y { double y[]; };\n"
                                  "layout(binding = 1) readonly buffer X { uint8_t x[]; };\n"
                                  "layout(push_constant) uniform P { int64_t big; double fine; };\n"
                                  "void main() { y[0] = double(big + int64_t(x[2])) + fine; }",
                   NULL, &program);
    if (status && strstr(yoke_last_error(), "not available")) {
        print_message("%s\n", yoke_last_error());
        skip();
    }
    assert_ok(status);
    const uint8_t x[] = {1, 2, 200, 4};
    double y = 0;
    assert_ok(YOKE_LAUNCH(kernel_in(program, "k"), YOKE_SIZE(1), YOKE_ARRAY(&y, 1, YOKE_F64),
                          YOKE_ARRAY(x, 4, YOKE_U8), (int64_t)1 << 40, 0.125));
    assert_true(y == 0x1p40 + 200.125);
}

static void each_entry_point_takes_what_it_uses(void **state) {
    static const char text[] =
        "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %one \"one\"\nOpEntryPoint GLCompute %two \"two\"\n"
        "OpExecutionMode %one LocalSize 1 1 1\nOpExecutionMode %two LocalSize 2 1 1\n"
        "OpName %a \"a\"\nOpName %b \"b\"\n"
        "OpDecorate %B Block\nOpMemberDecorate %B 0 Offset 0\n"
        "OpDecorate %a DescriptorSet 0\nOpDecorate %a Binding 0\n"
        "OpDecorate %b DescriptorSet 0\nOpDecorate %b Binding 1\n"
        "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%u = OpTypeInt 32 0\n"
        "%B = OpTypeStruct %u\n%pB = OpTypePointer StorageBuffer %B\n"
        "%pu = OpTypePointer StorageBuffer %u\n%c0 = OpConstant %u 0\n%c7 = OpConstant %u 7\n"
        "%a = OpVariable %pB StorageBuffer\n%b = OpVariable %pB StorageBuffer\n"
        "%one = OpFunction %void None %fn\n%l1 = OpLabel\n%pa = OpAccessChain %pu %a %c0\n"
        "OpStore %pa %c7\n%call = OpFunctionCall %void %set\nOpReturn\nOpFunctionEnd\n"
        "%two = OpFunction %void None %fn\n%l2 = OpLabel\n"
        "%again = OpFunctionCall %void %set\nOpReturn\nOpFunctionEnd\n"
        "%set = OpFunction %void None %fn\n%l3 = OpLabel\n%pb = OpAccessChain %pu %b %c0\n"
        "OpStore %pb %c7\nOpReturn\nOpFunctionEnd\n";
    yoke_program *program = NULL;
    assert_ok(yoke_program_from_source(*state, text, "spirv-asm", NULL, &program));
    assert_string_equal(yoke_kernel_signature(kernel_in(program, "one")), "one(uint* a, uint* b)");
    assert_string_equal(yoke_kernel_signature(kernel_in(program, "two")), "two(uint* b)");
    yoke_buffer *b = zeros(*state, 1, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel_in(program, "two"), YOKE_SIZE(1), b));
    assert_int_equal(word_at(b, 0), 7);
}

static const char with_constants[] =
    GLSL "layout(constant_id = 3) const int COUNT = 1;\n"
         "layout(constant_id = 4) const float SCALE = 2;\n"
         "layout(constant_id = 5) const bool FLIP = true;\n"
         "layout(constant_id = 6) const uint MASK = 3;\n"
         "layout(binding = 0) buffer Y { float y[]; };\n"
         "void main() { y[0] = COUNT; y[1] = SCALE; y[2] = FLIP ? 1 : 0; y[3] = MASK; }";

static void constants_are_set_by_name_or_id(void **state) {
    const char *const settings[] = {"COUNT=5", "4 = 0.5",   "FLIP=false",
                                    "3=-010",  "MASK=0xff", NULL};
    const float defaults[] = {1, 2, 1, 3}, given[] = {-10, 0.5F, 0, 255};
    yoke_buffer *y = zeros(*state, 4, YOKE_F32);
    assert_ok(YOKE_LAUNCH(glsl_kernel(*state, with_constants), YOKE_SIZE(1), y));
    check_holds(y, defaults, sizeof defaults);
    assert_ok(YOKE_LAUNCH(specialized(*state, with_constants, settings), YOKE_SIZE(1), y));
    check_holds(y, given, sizeof given);
}

static void bad_constants_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"SIZE=1", "no specialization constant 'SIZE'; it has COUNT (id 3), SCALE (id 4)"},
        {"9=1", "no specialization constant '9'"},
        {"COUNT=2.5", "'COUNT' takes an int32, not '2.5'"},
        {"COUNT=2147483648", "takes an int32"},
        {"COUNT=many", "takes an int32"},
        {"MASK=-1", "takes a uint32"},
        {"SCALE=1e50", "takes a float32"},
        {"FLIP=2", "takes true or false"},
    };
    yoke_program *program = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *const settings[] = {cases[i][0], NULL};
        assert_fails(build_glsl(*state, with_constants, settings, &program), YOKE_ERROR_BUILD,
                     cases[i][1]);
    }
}

/* C works out each length too, except for GLSL's % of a negative number. */
#define FOLDS(expression)                                                                          \
    { #expression, (expression) }

static void lengths_fold_with_their_sign_and_width(void **state) {
    const int N = -7;
    const unsigned U = 0xF0000005;
    const int64_t W = -((int64_t)3 << 33);
    const struct {
        const char *text;
        int64_t value;
    } cases[] = {
        FOLDS(N < 0 ? 4 : 1 << 20),
        FOLDS((N >= 1 ? 1 : 2) + (N > 2 ? 4 : 8) + (!(N <= 0) ? 16 : 32)),
        FOLDS(U > 9U ? 3 : 4),
        FOLDS(-N),
        FOLDS(~N),
        FOLDS(20 + N / 2),
        FOLDS(20 + (N >> 1)),
        FOLDS((U >> 28) + U % 7U),
        FOLDS((N ^ -2) | (N & 8)),
        FOLDS((N < 0) != (U < 5U) ? 5 : 6),
        {"N % 5", 3},
        {"int(-W >> 32)", -W >> 32},
        {"int(int64_t(N) < W ? 1 : 2)", 2},
        {"ivec3(1, -N, 3).zyx.y", -N},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[512];
        (void)snprintf(text, sizeof text,
                       GLSL ALL_TYPES "layout(constant_id = 0) const int N = 1;\n"
                                      "layout(constant_id = 1) const uint U = 0xF0000005u;\n"
                                      "layout(constant_id = 2) const int64_t W = -(3l << 33);\n"
                                      "shared int tile[%s];\nvoid main() { tile[0] = 1; }",
                       cases[i].text);
        int64_t bytes = 0;
        yoke_kernel *kernel = specialized(*state, text, (const char *[]){"N=-7", NULL});
        assert_ok(yoke_kernel_attribute(kernel, NULL, "local_bytes", &bytes));
        assert_int_equal(bytes, 4 * cases[i].value);
    }
    yoke_program *program = NULL;
    assert_fails(build_glsl(*state,
                            GLSL "layout(constant_id = 0) const int N = 1;\n"
                                 "shared int tile[8 / N];\nvoid main() { tile[0] = 1; }",
                            (const char *[]){"N=0", NULL}, &program),
                 YOKE_ERROR_BUILD, "division by zero");
}

#define TELL_GROUP                                                                                 \
    "layout(binding = 0) buffer Y { uint y[]; };\n"                                                \
    "void main() { y[0] = gl_WorkGroupSize.x * 1000 + gl_WorkGroupSize.y; }"

static uint32_t group_seen(yoke_context *context, yoke_kernel *kernel, yoke_geometry geometry) {
    yoke_buffer *y = zeros(context, 1, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel, geometry, y));
    return word_at(y, 0);
}

static void a_launch_sets_a_specializable_group(void **state) {
    yoke_geometry line = YOKE_SIZE(100), plane = YOKE_SIZE(100, 100);
    yoke_kernel *free_xy = glsl_kernel(
        *state, GLSL "layout(local_size_x_id = 0, local_size_y_id = 1) in;\n" TELL_GROUP);
    assert_int_equal(group_seen(*state, free_xy, yoke_with_group(line, 48, 1, 1)), 48001);
    assert_int_equal(group_seen(*state, free_xy, yoke_with_group(plane, 8, 4, 1)), 8004);
    assert_int_equal(group_seen(*state, free_xy, yoke_with_group(line, 48, 1, 1)), 48001);
    assert_in_range(group_seen(*state, free_xy, line), 128001, 256001);
    assert_int_equal(group_seen(*state, free_xy, plane) % 1000, 8);

    static const char with_default[] =
        GLSL "layout(local_size_x = 20, local_size_x_id = 0) in;\n" TELL_GROUP;
    yoke_kernel *free_x = glsl_kernel(*state, with_default);
    yoke_buffer *y = zeros(*state, 1, YOKE_U32);
    assert_int_equal(group_seen(*state, free_x, line), 20001);
    assert_fails(YOKE_LAUNCH(free_x, yoke_with_group(plane, 8, 4, 1), y), YOKE_ERROR_ARGUMENT,
                 "cannot have a group of 8 x 4 x 1, only 8 x 1 x 1");

    const char *const settings[] = {"local_size_x=12", NULL};
    yoke_kernel *fixed = specialized(*state, with_default, settings);
    assert_int_equal(group_seen(*state, fixed, line), 12001);
    assert_fails(YOKE_LAUNCH(fixed, yoke_with_group(line, 8, 1, 1), y), YOKE_ERROR_ARGUMENT, "12");
}

static void shared_memory_follows_the_group(void **state) {
    static const char text[] =
        GLSL "layout(local_size_x = 2, local_size_x_id = 0) in;\n"
             "layout(constant_id = 1) const uint EACH = 500;\n"
             "layout(binding = 0) buffer Y { uint y[]; };\n"
             "shared uint tile[gl_WorkGroupSize.x * EACH + 1];\n"
             "void main() { uint i = gl_LocalInvocationID.x; tile[i * EACH] = i; barrier();\n"
             "    y[i] = tile[(gl_WorkGroupSize.x - 1 - i) * EACH]; }";
    yoke_kernel *kernel = glsl_kernel(*state, text);
    int64_t bytes = 0;
    assert_ok(yoke_kernel_attribute(kernel, NULL, "local_bytes", &bytes));
    assert_int_equal(bytes, 4004);
    yoke_buffer *y = zeros(*state, 128, YOKE_U32);
    assert_ok(YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(6), 6, 1, 1), y));
    assert_int_equal(word_at(y, 1), 4);
    assert_fails(YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(128), 128, 1, 1), y),
                 YOKE_ERROR_ARGUMENT, "256004 bytes of shared memory");
    assert_int_equal(word_at(y, 1), 4);
}

int main(void) {
    require_spirv();
    const struct CMUnitTest tests[] = {
        TEST(buffers_come_by_set_and_binding),
        TEST(element_types_follow_the_layout),
        TEST(layouts_follow_the_block_s_rules),
        TEST(lengths_fold_with_their_sign_and_width),
        TEST(wrong_buffers_are_refused),
        TEST(views_of_one_binding_are_one_parameter),
        TEST(push_constants_land_at_their_offsets),
        TEST(wide_and_narrow_types_are_enabled),
        TEST(each_entry_point_takes_what_it_uses),
        TEST(constants_are_set_by_name_or_id),
        TEST(bad_constants_are_refused),
        TEST(a_launch_sets_a_specializable_group),
        TEST(shared_memory_follows_the_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
