/* Structs are checked field by field, and arrays of padded types are padded. */
#include "kernels.h"

#define assert_refused(call, text) assert_fails(call, YOKE_ERROR_ARGUMENT, text)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FIELD(label, kind, at)                                                                     \
    { .struct_size = sizeof(yoke_layout), .name = (label), .type = (kind), .offset = (at) }
#define ARRAY_FIELD(label, kind, at, length)                                                       \
    {                                                                                              \
        .struct_size = sizeof(yoke_layout), .name = (label), .type = (kind), .offset = (at),       \
        .axes = 1, .shape = {                                                                      \
            length                                                                                 \
        }                                                                                          \
    }
#define RECORD(bytes, ...)                                                                         \
    (yoke_layout) {                                                                                \
        .struct_size = sizeof(yoke_layout), .type = YOKE_STRUCT(bytes),                            \
        .fields = (const yoke_layout[]){__VA_ARGS__},                                              \
        .field_count = COUNT(((const yoke_layout[]){__VA_ARGS__}))                                 \
    }

static fixture f;
static unsigned char seen[256];
static uint64_t seen_length;
static const void *seen_pointer;

static int run_probe(const yoke_call *call) {
    seen_pointer = call->args[0];
    seen_length = call->lengths[0];
    if (seen_length)
        memcpy(seen, call->args[0], seen_length < sizeof seen ? seen_length : sizeof seen);
    return 0;
}

/* to[i] = from[i].zyx, for float3. */
static int run_reverse(const yoke_call *call) {
    float(*to)[4] = call->args[0];
    float(*from)[4] = call->args[1];
    EACH_ITEM (i, call) {
        const float reversed[4] = {from[i][2], from[i][1], from[i][0], -1};
        memcpy(to[i], reversed, sizeof reversed);
    }
    return 0;
}

static int set_up(void **state) {
    (void)state;
    f = open_mock("");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    close_mock(&f);
    return 0;
}

static yoke_program *last_program;

static yoke_kernel *kernel_of(const char *signature, yoke_host_function run) {
    yoke_function function = {sizeof function, "k", signature, run, NULL};
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &last_program));
    assert_ok(yoke_program_kernel(last_program, "k", &kernel));
    return kernel;
}

static yoke_status pass(const char *signature, yoke_arg arg) {
    yoke_status status = YOKE_LAUNCH(kernel_of(signature, run_probe), YOKE_SIZE(1), arg);
    return status ? status : yoke_context_finish(f.ctx);
}

static yoke_status pass_records(const char *signature, yoke_layout layout) {
    _Alignas(16) static char records[4 * 64];
    return pass(signature, YOKE_WITH_LAYOUT(YOKE_ARRAY(records, 4, layout.type), &layout));
}

static yoke_layout floats(uint32_t axes, uint64_t first, uint64_t second) {
    return (yoke_layout){.struct_size = sizeof(yoke_layout),
                         .type = YOKE_F32,
                         .axes = axes,
                         .shape = {first, second}};
}

typedef struct inner {
    char tag;
    double weight;
} inner;

typedef struct outer {
    short id;
    inner parts[2];
    float grid[2][3];
    uint8_t flag;
} outer;

#define OUTER                                                                                      \
    "struct outer { short id; struct inner { char tag; double weight; } parts[2]; "                \
    "float grid[2][3]; uint8_t flag; }"

static void a_host_functions_struct_is_laid_out_as_in_c(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of(OUTER " *a, struct inner b, float3 *c, int d", run_probe);
    const yoke_layout *layout, *again;
    assert_ok(yoke_program_layout(last_program, NULL, "outer", &layout));
    assert_int_equal(layout->size, sizeof(outer));
    const size_t offsets[] = {offsetof(outer, id), offsetof(outer, parts), offsetof(outer, grid),
                              offsetof(outer, flag)};
    assert_int_equal(layout->field_count, COUNT(offsets));
    for (size_t i = 0; i < COUNT(offsets); i++)
        assert_int_equal(yoke_layout_field(layout, i)->offset, offsets[i]);
    assert_int_equal(yoke_layout_field(layout, 2)->strides[0], sizeof(float[3]));
    assert_ok(yoke_program_layout(last_program, NULL, "struct inner", &layout));
    assert_true(layout->size == sizeof(inner) && layout->axes == 0 && layout->offset == 0);
    assert_ok(yoke_program_layout(last_program, NULL, "inner", &again));
    assert_ptr_equal(layout, again);
    assert_fails(yoke_program_layout(last_program, NULL, "other", &layout), YOKE_ERROR_NOT_FOUND,
                 "'other'");
    yoke_param param = {.struct_size = sizeof param};
    assert_ok(yoke_kernel_param(kernel, 2, &param));
    assert_true(param.layout->shape[0] == 3 && param.layout->size == 16);
    assert_ok(yoke_kernel_param(kernel, 3, &param));
    assert_null(param.layout);
}

static void another_layout_is_refused_with_the_field(void **state) {
    (void)state;
    const char *body = "struct { int id; float mass; } *b";
    assert_refused(
        pass_records(body, RECORD(8, FIELD("mass", YOKE_F32, 0), FIELD("id", YOKE_I32, 4))),
        "differs at the field 'id'; use the kernel's, or mark the argument raw\n"
        "  kernel: {int32 id at 0, float32 mass at 4} (8 bytes)\n"
        "  given:  {float32 mass at 0, int32 id at 4} (8 bytes)");
    assert_refused(pass_records(body, RECORD(8, FIELD("id", YOKE_I32, 0))), "field 'mass'");
    assert_refused(
        pass_records(body, RECORD(8, FIELD("id", YOKE_U32, 0), FIELD("mass", YOKE_F32, 4))),
        "field 'id'");
    assert_refused(pass_records("struct { float x, y; } *p",
                                RECORD(8, FIELD("y", YOKE_F32, 0), FIELD("x", YOKE_F32, 4))),
                   "field 'x'");
    assert_refused(pass_records("struct { char a; int b; } *p",
                                RECORD(5, FIELD("a", YOKE_I8, 0), FIELD("b", YOKE_I32, 1))),
                   "field 'b'");
    assert_refused(pass_records("struct { int pad, n; } *p",
                                RECORD(8, FIELD("pad", YOKE_F32, 0), FIELD("n", YOKE_I32, 4))),
                   "field 'pad'");
    yoke_layout centre = RECORD(8, FIELD("x", YOKE_F32, 0), FIELD("y", YOKE_I32, 4));
    centre.name = "centre";
    yoke_layout circle = {
        .struct_size = sizeof circle, .type = YOKE_STRUCT(8), .fields = &centre, .field_count = 1};
    assert_refused(pass_records("struct { struct { float x, y; } centre; } *p", circle),
                   "field 'centre.y'");
    assert_refused(pass_records("float4 *p", RECORD(16, ARRAY_FIELD("v", YOKE_I32, 0, 4))),
                   "kernel: float32[4]");
    double pair[2] = {0};
    assert_refused(pass("float4 *p", YOKE_ARRAY(pair, 1, YOKE_C128)), "given:  complex128");
    assert_refused(pass(body, YOKE_ARRAY((void *)pair, 1, YOKE_C64)), "field 'id'");
}

static void the_same_numbers_pass_under_other_names(void **state) {
    (void)state;
    assert_ok(pass_records("struct { int id; float mass; } *b",
                           RECORD(8, FIELD("key", YOKE_I32, 0), FIELD("m", YOKE_F32, 4))));
    assert_ok(pass_records("struct { float x, y, z; } *p",
                           RECORD(12, ARRAY_FIELD("xyz", YOKE_F32, 0, 3))));
    assert_ok(pass_records("struct { float3 p; int n; } *p",
                           RECORD(32, ARRAY_FIELD("p", YOKE_F32, 0, 4), FIELD("n", YOKE_I32, 16))));
    assert_ok(pass_records("struct { char a, pad[3]; float b, _unused; } *p",
                           RECORD(12, FIELD("a", YOKE_U8, 0), FIELD("b", YOKE_F32, 4))));
    assert_ok(pass_records("struct { float re, im; } *p", RECORD(8, FIELD("z", YOKE_C64, 0))));
    assert_ok(pass_records("struct { int a; float b; } *p",
                           RECORD(8, FIELD("bytes", YOKE_STRUCT(8), 0))));
    yoke_layout other = RECORD(8, FIELD("x", YOKE_F64, 0));
    double one = 0;
    assert_ok(pass("struct { int a, b; } *p",
                   YOKE_RAW(YOKE_WITH_LAYOUT(YOKE_ARRAY(&one, 1, other.type), &other))));
}

static void a_buffer_is_checked_at_every_launch(void **state) {
    (void)state;
    yoke_kernel *kernel = kernel_of("struct { int id; } *b", run_probe);
    yoke_layout right = RECORD(4, FIELD("id", YOKE_I32, 0)),
                wrong = RECORD(4, FIELD("id", YOKE_F32, 0));
    yoke_buffer *buffer;
    assert_ok(yoke_buffer_new(f.ctx, 8, right.type, &buffer));
    for (int i = 0; i < 3; i++)
        assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), YOKE_WITH_LAYOUT(buffer, &right)));
    assert_refused(YOKE_LAUNCH(kernel, YOKE_SIZE(1), YOKE_WITH_LAYOUT(buffer, &wrong)),
                   "field 'id'");
    assert_ok(yoke_context_finish(f.ctx));
    int32_t value = 0;
    assert_refused(pass("struct { int id; } b", YOKE_WITH_LAYOUT(YOKE_BYTES(value), &wrong)),
                   "field 'id'");
}

static void a_faulty_layout_is_refused(void **state) {
    (void)state;
    const char *signature = "struct { int id; } *b";
    assert_refused(pass_records(signature, RECORD(4, FIELD("id", YOKE_I32, 1))),
                   "ends past the size");
    assert_refused(pass_records(signature, RECORD(4, FIELD("id", YOKE_UNKNOWN, 0))),
                   "no element type");
    assert_refused(pass_records(signature, RECORD(4, ARRAY_FIELD("id", YOKE_I32, 0, UINT64_MAX))),
                   "ends past");
    yoke_layout endless = {.struct_size = sizeof endless, .type = YOKE_STRUCT(4), .field_count = 1};
    endless.fields = &endless;
    assert_refused(pass_records(signature, endless), "nest too deeply");
    yoke_layout flagged = {.struct_size = sizeof flagged, .type = YOKE_STRUCT(4), .flags = 1 << 9};
    assert_refused(pass_records(signature, flagged), "unknown flags");
}

static void a_struct_is_made_from_its_fields(void **state) {
    (void)state;
    const double grid[] = {1, 2, 3, 4, 5, 6};
    const yoke_arg first[] = {YOKE_ARG('a'), YOKE_ARG(0.25)};
    const yoke_arg second[] = {YOKE_NAMED("weight", 2), YOKE_NAMED("tag", -3)};
    const yoke_arg parts[] = {YOKE_FIELDS(first, 2), YOKE_FIELDS(second, 2)};
    yoke_arg fields[] = {YOKE_NAMED("flag", 255),
                         YOKE_NAMED("grid", YOKE_VECTOR(grid, 6, YOKE_F64)),
                         YOKE_NAMED("parts", YOKE_FIELDS(parts, 2)), YOKE_NAMED("id", -7.0)};
    assert_ok(pass(OUTER " value", YOKE_FIELDS(fields, 4)));
    outer got, stored;
    memcpy(&got, seen, sizeof got);
    assert_true(got.id == -7 && got.flag == 255 && got.grid[0][1] == 2 && got.grid[1][2] == 6);
    assert_true(got.parts[0].tag == 'a' && got.parts[0].weight == 0.25 && got.parts[1].weight == 2);
    const yoke_layout *layout;
    assert_ok(yoke_program_layout(last_program, NULL, "outer", &layout));
    yoke_arg all = YOKE_FIELDS(fields, 4);
    assert_ok(yoke_layout_store(layout, &all, &stored));
    assert_memory_equal(&stored, seen, sizeof stored);

    assert_refused(pass(OUTER " value", YOKE_FIELDS(fields, 3)), "no value for the field 'id'");
    fields[3] = YOKE_NAMED("id", 0.5);
    assert_refused(pass(OUTER " value", all),
                   "whose field 'id' is int16, got 0.5, which is not a whole");
    fields[3] = YOKE_NAMED("idd", 1);
    assert_refused(pass(OUTER " value", all), "unknown field 'idd'; its fields are id, parts");
    fields[3] = YOKE_NAMED("flag", 1);
    assert_refused(pass(OUTER " value", all), "the field 'flag' twice");
    assert_refused(pass("struct(8) value", all), "pass its 8 bytes");
    assert_refused(pass("int value", all), "got a struct's fields");
}

static void rows_of_three_are_padded_and_unpadded(void **state) {
    (void)state;
    yoke_kernel *reverse = kernel_of("float3 *to, const float3 *from", run_reverse);
    float from[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}},
          to[4][3] = {[3] = {7, 7, 7}};
    const float expected[4][3] = {{3, 2, 1}, {6, 5, 4}, {9, 8, 7}, {7, 7, 7}};
    yoke_layout rows = floats(2, 4, 3);
    yoke_arg source = YOKE_WITH_LAYOUT(YOKE_ARRAY(from, 12, YOKE_F32), &rows);
    yoke_arg target = YOKE_WITH_LAYOUT(YOKE_ARRAY(to, 12, YOKE_F32), &rows);
    assert_ok(YOKE_LAUNCH(reverse, YOKE_SIZE(3), target, source));
    assert_memory_equal(to, expected, sizeof to);

    assert_ok(YOKE_LAUNCH(reverse, YOKE_SIZE(3), target, target));
    assert_memory_equal(to, from, 3 * sizeof *to);

    yoke_stream_params chunks = {.struct_size = sizeof chunks, .items = 4, .chunk_items = 3};
    assert_ok(yoke_stream(reverse, &chunks, (yoke_arg[]){target, source}, 2));
    assert_memory_equal(to, expected, 3 * sizeof *to);
    assert_true(to[3][0] == 12 && to[3][2] == 10);

    assert_refused(YOKE_LAUNCH(reverse, YOKE_SIZE(1), target, YOKE_ARRAY(to, 12, YOKE_F32)),
                   "overlaps");
}

static void data_that_is_padded_already_passes_as_it_is(void **state) {
    (void)state;
    float numbers[12] = {0, 1, 2, 3, 4};
    const yoke_layout shapes[] = {floats(2, 3, 4), floats(1, 12, 0)}, rows = floats(2, 4, 3);
    for (size_t i = 0; i < COUNT(shapes); i++) {
        assert_ok(
            pass("float3 *p", YOKE_WITH_LAYOUT(YOKE_ARRAY(numbers, 12, YOKE_F32), &shapes[i])));
        assert_int_equal(seen_length, sizeof numbers);
        assert_memory_equal(seen, numbers, sizeof numbers);
    }
    assert_ok(
        pass("float3 *p", YOKE_RAW(YOKE_WITH_LAYOUT(YOKE_ARRAY(numbers, 12, YOKE_F32), &rows))));
    assert_int_equal(seen_length, sizeof numbers);
    yoke_buffer *buffer;
    assert_ok(yoke_buffer_new(f.ctx, 12, YOKE_F32, &buffer));
    assert_refused(pass("float3 *p", YOKE_WITH_LAYOUT(buffer, &rows)),
                   "rows of 4 numbers in place of 3");
    assert_ok(pass("float *p", YOKE_WITH_LAYOUT(buffer, &rows)));
}

static void null_is_a_null_pointer(void **state) {
    (void)state;
    seen_pointer = seen;
    assert_ok(pass("const float *bias", YOKE_NULL));
    assert_null(seen_pointer);
    assert_refused(pass("long n", YOKE_NULL), "got a null pointer");
}

static void a_wide_vector_is_told_from_a_number_of_the_same_name(void **state) {
    (void)state;
    uint16_t halves[32] = {0};
    assert_refused(
        pass("const float16 *x", YOKE_ARRAY(halves, 32, YOKE_F16)),
        "is const float16*, a vector of 16 float32 numbers, got float16 (half-precision");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_functions_struct_is_laid_out_as_in_c),
        cmocka_unit_test(another_layout_is_refused_with_the_field),
        cmocka_unit_test(the_same_numbers_pass_under_other_names),
        cmocka_unit_test(a_buffer_is_checked_at_every_launch),
        cmocka_unit_test(a_faulty_layout_is_refused),
        cmocka_unit_test(a_struct_is_made_from_its_fields),
        cmocka_unit_test(rows_of_three_are_padded_and_unpadded),
        cmocka_unit_test(data_that_is_padded_already_passes_as_it_is),
        cmocka_unit_test(null_is_a_null_pointer),
        cmocka_unit_test(a_wide_vector_is_told_from_a_number_of_the_same_name),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
