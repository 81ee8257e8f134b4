/* What a launch converts, and what it refuses. */
#include "kernels.h"
#include <math.h>

/* The last launch of `probe`, and the bytes of its first parameter. */
static yoke_call seen;
static unsigned char seen_value[128];

static int run_probe(const yoke_call *call) {
    seen = *call;
    memcpy(seen_value, call->args[0], call->lengths[0] < 128 ? call->lengths[0] : 128);
    return 0;
}

static fixture f;

static int set_up(void **state) {
    (void)state;
    f = open_mock("mock.max_group_items=256, mock.local_bytes=1K");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    close_mock(&f);
    return 0;
}

static yoke_kernel *probe(const char *signature) {
    yoke_function function = {sizeof function, "probe", signature, run_probe, NULL};
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "probe", &kernel));
    return kernel;
}

static yoke_status pass(const char *signature, yoke_arg arg) {
    yoke_status status = YOKE_LAUNCH(probe(signature), YOKE_SIZE(1), arg);
    return status ? status : yoke_context_finish(f.ctx);
}

#define assert_converts(signature, given, type, ...)                                               \
    do {                                                                                           \
        const type expected[] = {__VA_ARGS__};                                                     \
        assert_ok(pass(signature, YOKE_ARG(given)));                                               \
        assert_memory_equal(seen_value, expected, sizeof expected);                                \
    } while (0)
#define assert_refused(call, text) assert_fails(call, YOKE_ERROR_ARGUMENT, text)

static void numbers_take_the_parameters_type(void **state) {
    (void)state;
    assert_converts("int a", -2.0, int32_t, -2);
    assert_converts("int a", INT32_MIN, int32_t, INT32_MIN);
    assert_converts("uchar a", 255, uint8_t, 255);
    assert_converts("long a", INT64_MIN, int64_t, INT64_MIN);
    assert_converts("ulong a", UINT64_MAX, uint64_t, UINT64_MAX);
    assert_converts("ulong a", 0x1p63, uint64_t, (uint64_t)1 << 63);
    assert_converts("float a", 3, float, 3.0F);
    assert_converts("float a", 0.1, float, 0.1F);
    assert_converts("float a", -INFINITY, float, -INFINITY);
    assert_converts("double a", -7, double, -7.0);
    /* By way of a double, this would round to the even 2^60. */
    assert_converts("float a", ((int64_t)1 << 60) + ((int64_t)1 << 36) + 1, float, 0x1.000002p60F);
}

static void halves_round_to_nearest_even(void **state) {
    (void)state;
    assert_converts("half a", 1.0, uint16_t, 0x3C00);
    assert_converts("half a", -65504, uint16_t, 0xFBFF);
    assert_converts("half a", 2049, uint16_t, 0x6800);
    assert_converts("half a", 2051, uint16_t, 0x6802);
    assert_converts("half a", 2047.9, uint16_t, 0x6800);
    assert_converts("half a", 0x1p-24, uint16_t, 0x0001);
    assert_converts("half a", 0x1p-25, uint16_t, 0x0000);
    assert_refused(pass("half a", YOKE_ARG(65520)), "got 65520, which does not fit");
}

static void numbers_that_do_not_fit_are_refused(void **state) {
    (void)state;
    assert_refused(pass("int a", YOKE_ARG(2.5)),
                   "probe: parameter 'a' is int, got 2.5, which is not a whole number");
    assert_refused(pass("int a", YOKE_ARG(2147483648)), "got 2147483648, which does not fit");
    assert_refused(pass("uint a", YOKE_ARG(-1)), "got -1, which does not fit");
    assert_refused(pass("char a", YOKE_ARG(-129)), "does not fit");
    assert_refused(pass("long a", YOKE_ARG(0x1p63)), "does not fit");
    assert_refused(pass("ulong a", YOKE_ARG(INFINITY)), "does not fit");
    assert_refused(pass("int a", YOKE_ARG(NAN)), "not a whole number");
    assert_refused(pass("float a", YOKE_ARG(1e39)), "does not fit");
    assert_refused(pass("bool a", YOKE_ARG(2)), "does not fit");
}

static void vectors_take_sequences_and_values_take_their_bytes(void **state) {
    (void)state;
    const double numbers[] = {1, -2, 3};
    const int16_t shorts[] = {-5, 6};
    const struct { int32_t a[3]; } record = {{7, 8, 9}};
    assert_converts("int3 a", YOKE_VECTOR(numbers, 3, YOKE_F64), int32_t, 1, -2, 3, 0);
    assert_converts("float2 a", YOKE_VECTOR(shorts, 2, YOKE_I16), float, -5, 6);
    assert_converts("float2 a", YOKE_VECTOR(numbers, 1, YOKE_C128), float, 1, -2);
    assert_converts("struct(12) a", YOKE_BYTES(record), int32_t, 7, 8, 9);
    assert_converts("int a", YOKE_BYTES(shorts), int16_t, -5, 6);
    assert_refused(pass("int4 a", YOKE_VECTOR(numbers, 3, YOKE_F64)), "3 numbers where it takes 4");
    assert_refused(pass("uint3 a", YOKE_VECTOR(numbers, 3, YOKE_F64)), "got -2");
    assert_refused(pass("int4 a", YOKE_ARG(1)), "one number where it takes 4");
    assert_refused(pass("struct(16) a", YOKE_BYTES(record)), "of 16 bytes, got 12 bytes");
    assert_refused(pass("struct(16) a", YOKE_ARG(1)), "pass its 16 bytes");
}

static yoke_arg buffer_of(size_t count, yoke_type type) {
    yoke_buffer *buffer;
    assert_ok(yoke_buffer_new(f.ctx, count, type, &buffer));
    return YOKE_ARG(buffer);
}

static void buffers_need_the_parameters_element_type(void **state) {
    (void)state;
    assert_refused(pass("const float *u", buffer_of(4, YOKE_F64)),
                   "probe: parameter 'u' is const float*, got float64");
    assert_refused(pass("int *u", buffer_of(4, YOKE_U32)), "got uint32");
    assert_refused(pass("float *u", buffer_of(4, YOKE_C64)), "got complex64");
    assert_refused(pass("float3 *u", buffer_of(9, YOKE_F32)), "take 4 numbers each, got 9");
    assert_refused(pass("struct(24) *u", buffer_of(4, YOKE_STRUCT(20))), "structs of 20 bytes");
    assert_refused(pass("struct(8) *u", buffer_of(4, YOKE_F64)), "got float64");
    assert_ok(pass("const float *u", YOKE_RAW(buffer_of(4, YOKE_F64))));
    assert_ok(pass("float4 *u", buffer_of(8, YOKE_F32)));
    assert_ok(pass("float2 *u", buffer_of(4, YOKE_C64)));
    assert_ok(pass("uchar *u", buffer_of(4, YOKE_BOOL)));
    assert_ok(pass("struct(24) *u", buffer_of(4, YOKE_STRUCT(24))));
}

static void arguments_of_the_wrong_kind_are_refused(void **state) {
    (void)state;
    assert_refused(pass("float *u", YOKE_ARG(1)), "is float*, got a number");
    assert_refused(pass("float a", buffer_of(1, YOKE_F32)), "is float, got a buffer");
    assert_refused(pass("local float *s", YOKE_ARG(16)), "marked as local");
    assert_refused(pass("float *u", YOKE_LOCAL(16)), "got local memory");
    assert_refused(pass("float *u", yoke_arg_buffer(NULL)), "the buffer is NULL");
    assert_refused(pass("local float *s", YOKE_LOCAL(1025)),
                   "1025 bytes of local memory, and a group on mock:0 has 1024");
    assert_refused(pass("int n", YOKE_CHUNK_SIZE), "only a stream");
    fixture other = open_mock("");
    assert_refused(pass("uint *u", YOKE_ARG(zeros(&other, 1))), "another context");
    assert_refused(YOKE_LAUNCH_ON(queue_on(&other, NULL), f.count, YOKE_SIZE(1), zeros(&f, 1), 0),
                   "another context");
    assert_ok(yoke_context_close(other.ctx));
}

static void arguments_go_by_position_and_then_by_name(void **state) {
    (void)state;
    yoke_buffer *y = ramp(&f, 2, 1), *x = ramp(&f, 2, 10);
    yoke_geometry size = YOKE_SIZE(2);
    assert_refused(YOKE_LAUNCH(f.mix, size, y, x), "expected 3 arguments, got 2: mix(");
    assert_refused(YOKE_LAUNCH(f.mix, size, y, x, 1, 2), "got 4");
    assert_refused(YOKE_LAUNCH(f.mix, size, y, x, YOKE_NAMED("b", 1)),
                   "no parameter is called 'b'");
    assert_refused(YOKE_LAUNCH(f.mix, size, y, x, YOKE_NAMED("y", y)), "'y' is given twice");
    assert_refused(YOKE_LAUNCH(f.mix, size, YOKE_NAMED("y", y), x, 1), "has no name");
    assert_ok(YOKE_LAUNCH(f.mix, size, y, YOKE_NAMED("a", 100), YOKE_NAMED("x", x)));
    assert_int_equal(element(y, 1), 3 * 2 + 11 + 100);
}

static void read_only_memory_is_never_written(void **state) {
    (void)state;
    static const uint32_t constant[] = {1, 2};
    yoke_buffer *wrapped, *y = zeros(&f, 2);
    void *data;
    assert_ok(yoke_buffer_wrap_readonly(f.ctx, constant, 2, YOKE_U32, &wrapped));
    assert_refused(YOKE_LAUNCH(f.count, YOKE_SIZE(1), view_of(wrapped, 0, 1), 0), "read-only");
    assert_refused(yoke_buffer_map(wrapped, 0, 1, YOKE_WRITE, &data), "read-only");
    assert_refused(yoke_buffer_write(wrapped, 0, 1, constant), "read-only");
    assert_refused(yoke_buffer_fill(wrapped, constant, NULL), "read-only");
    assert_refused(yoke_buffer_copy(wrapped, y, NULL), "read-only");
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), y, wrapped, 0));
    assert_int_equal(element(y, 1), 2);
    assert_ok(yoke_buffer_set_readonly(y));
    assert_refused(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 0), "read-only");
    assert_ok(pass("uint *u", YOKE_READONLY(y)));
}

static void plain_arrays_are_right_on_return_unless_they_overlap(void **state) {
    (void)state;
    uint32_t data[] = {1, 2, 3, 4};
    yoke_arg front = YOKE_ARRAY(data, 2, YOKE_U32), back = YOKE_ARRAY(data + 2, 2, YOKE_U32);
    assert_refused(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), front, YOKE_ARRAY(data + 1, 2, YOKE_U32), 0),
                   "overlaps the one for 'y'");
    assert_refused(
        YOKE_LAUNCH(f.mix, YOKE_SIZE(2), yoke_arg_marked(front, YOKE_MARK_CONSTANT), back, 0),
        "read-only");
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), front, back, 0));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), back, back, 1));
    assert_memory_equal(data, ((uint32_t[]){6, 10, 13, 17}), sizeof data);
    yoke_buffer *wrapped;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 3, YOKE_U32, &wrapped));
    assert_refused(YOKE_LAUNCH(f.count, YOKE_SIZE(2), back, 0), "wrapped as a buffer");
    assert_ok(yoke_buffer_release(wrapped));
}

static yoke_status launch_shaped(yoke_geometry geometry) {
    yoke_status status = YOKE_LAUNCH(probe("int a"), geometry, 0);
    return status ? status : yoke_context_finish(f.ctx);
}

static void geometry_is_checked_with_its_numbers(void **state) {
    (void)state;
    assert_refused(launch_shaped(yoke_with_group(YOKE_SIZE(10, 6), 4, 3, 1)),
                   "the size 10 x 6 x 1 is no multiple of the group 4 x 3 x 1");
    assert_refused(launch_shaped(yoke_with_group(YOKE_SIZE(64, 64), 32, 16, 1)),
                   "32 x 16 x 1 has more than the 256 items");
    assert_refused(launch_shaped(yoke_with_group(YOKE_SIZE(8, 8), 4, 0, 0)), "is empty");
    assert_refused(launch_shaped(YOKE_SIZE(1ULL << 32, 1ULL << 32)), "past 64 bits");
    assert_refused(launch_shaped(yoke_size(4, 1, 1, 1)), "4 dimensions");
    assert_refused(launch_shaped((yoke_geometry){.dims = 1}), "sizeof(yoke_geometry)");
    yoke_geometry grid = YOKE_SIZE(3, 2);
    grid.flags = YOKE_GEOMETRY_GRID;
    assert_refused(launch_shaped(grid), "needs a group");
    assert_ok(launch_shaped(yoke_with_group(grid, 4, 5, 1)));
    assert_memory_equal(seen.size, ((uint64_t[]){12, 10, 1}), sizeof seen.size);
    assert_ok(launch_shaped(YOKE_SIZE(1009, 5000000000, 6)));
    for (int d = 0; d < 3; d++)
        assert_int_equal(seen.size[d] % seen.group[d], 0);
    assert_int_equal(seen.size[1], 5000000000);
    assert_in_range(seen.group[0] * seen.group[1] * seen.group[2], 128, 256);
}

static void nothing_runs_for_no_items_and_empty_buffers_are_legal(void **state) {
    (void)state;
    uint64_t launches = stats_of(f.ctx).launches;
    assert_ok(YOKE_LAUNCH(f.fail, YOKE_SIZE(5, 0), zeros(&f, 0)));
    assert_ok(YOKE_LAUNCH(f.fail, YOKE_SIZE(0), YOKE_ARRAY(NULL, 0, YOKE_U32)));
    assert_int_equal(stats_of(f.ctx).launches, launches);
    assert_ok(YOKE_LAUNCH(probe("int a, uint *u"), YOKE_SIZE(1), 0, zeros(&f, 0)));
    assert_ok(yoke_context_finish(f.ctx));
    assert_int_equal(stats_of(f.ctx).launches, launches + 1);
}

static void a_negative_size_or_offset_is_refused(void **state) {
    (void)state;
    yoke_geometry shifted = YOKE_SIZE(1);
    shifted.offset[0] = (uint64_t)-5;
    assert_refused(YOKE_LAUNCH(probe("int a"), YOKE_SIZE(-1), 0), "-1 x 1 x 1 is negative");
    assert_refused(YOKE_LAUNCH(probe("int a"), shifted, 0), "-5 x 0 x 0 is negative");
}

/* A later release can then give them a meaning. */
static void unknown_flags_are_refused(void **state) {
    (void)state;
    yoke_context *other;
    yoke_event *event;
    yoke_geometry flagged = YOKE_SIZE(1);
    flagged.flags = 1 << 8;
    assert_refused(YOKE_LAUNCH(probe("int a"), flagged, 0), "unknown flags 0x100");
    assert_refused(yoke_queue_record(queue_on(&f, NULL), 5, &event), "unknown flags 0x4");
    assert_refused(yoke_context_open_with(NULL, NULL, 0, 3, &other), "unknown flags 0x2");
    assert_refused(pass("int a", yoke_arg_marked(YOKE_ARG(1), 1 << 9)), "unknown marks 0x200");
}

static void what_the_last_launch_was_given_does_not_leak_into_the_next(void **state) {
    (void)state;
    yoke_kernel *kernel = probe("double a, local char *scratch");
    const yoke_arg same_bits[] = {yoke_arg_int(-1), yoke_arg_int(-1), yoke_arg_uint(UINT64_MAX),
                                  yoke_arg_int(0), yoke_arg_float(-0.0)};
    const double expected[] = {-1, -1, 0x1p64, 0, -0.0};
    for (uint64_t i = 0; i < 5; i++) {
        uint64_t group = 1 + i / 2 % 2;
        assert_ok(YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(4), group, 1, 1), same_bits[i],
                              YOKE_LOCAL(8)));
        assert_ok(yoke_context_finish(f.ctx));
        assert_memory_equal(seen_value, &expected[i], sizeof *expected);
        assert_int_equal(seen.group[0], group);
    }
    for (int twice = 0; twice < 2; twice++)
        assert_refused(
            YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(4), 1, 1, 1), 0, YOKE_LOCAL(2048)),
            "2048 bytes of local memory");
    assert_refused(YOKE_LAUNCH(kernel, YOKE_SIZE(4), 0, YOKE_NAMED("a", 0)), "given twice");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_the_parameters_type),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(numbers_that_do_not_fit_are_refused),
        cmocka_unit_test(vectors_take_sequences_and_values_take_their_bytes),
        cmocka_unit_test(buffers_need_the_parameters_element_type),
        cmocka_unit_test(arguments_of_the_wrong_kind_are_refused),
        cmocka_unit_test(arguments_go_by_position_and_then_by_name),
        cmocka_unit_test(read_only_memory_is_never_written),
        cmocka_unit_test(plain_arrays_are_right_on_return_unless_they_overlap),
        cmocka_unit_test(geometry_is_checked_with_its_numbers),
        cmocka_unit_test(nothing_runs_for_no_items_and_empty_buffers_are_legal),
        cmocka_unit_test(a_negative_size_or_offset_is_refused),
        cmocka_unit_test(unknown_flags_are_refused),
        cmocka_unit_test(what_the_last_launch_was_given_does_not_leak_into_the_next),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
