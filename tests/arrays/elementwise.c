#include "suite.h"

#include <complex.h>

static void a_chain_is_right_at_every_size_and_offset(void **state) {
    (void)state;
    static const int64_t sizes[] = {2, 3, 5, 255, 1024, 1027, 40003};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        int64_t n = sizes[k], start = (int64_t)k % 2;
        double *x = whole_numbers(n + 1, 100), *y = whole_numbers(n, 100);
        yoke_array *a =
            PART(upload(x, YOKE_F32, YOKE_SHAPE(n + 1)), YOKE_SLICE(start, start + n, 1));
        yoke_array *b = upload(y, YOKE_F32, YOKE_SHAPE(n));
        yoke_array *result = OP(ADD, OP(MULTIPLY, 2, a), OP(POW, b, 2));
        for (int64_t i = 0; i < n; i++)
            y[i] = 2 * x[start + i] + y[i] * y[i];
        assert_int_equal(yoke_array_type(result), YOKE_F32);
        assert_values(result, y, n);
    }
}

static void views_broadcast_and_transpose(void **state) {
    (void)state;
    static const int64_t shapes[][2] = {{5, 3}, {70, 45}, {33, 300}};
    for (size_t k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        int64_t h = shapes[k][0], w = shapes[k][1];
        double *m = whole_numbers(h * w, 100), *v = whole_numbers(h, 100);
        double *expected = scratch((size_t)(h * w), sizeof *expected);
        yoke_array *column =
            PART(upload(v, YOKE_I32, YOKE_SHAPE(h, 1)), YOKE_SLICE(YOKE_OMITTED, YOKE_OMITTED, -1));
        yoke_array *turned = transposed(OP(NEGATIVE, upload(m, YOKE_I32, YOKE_SHAPE(w, h))));
        for (int64_t i = 0; i < h * w; i++)
            expected[i] = v[h - 1 - i / w] + m[i % w * h + i / w];
        assert_values(OP(SUBTRACT, column, turned), expected, h * w);
    }
}

/* Fused into one operation, 1 + 2^-12 squared would keep its last bit. */
static void a_product_is_rounded_before_it_is_added(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1 + 0x1p-12, 3);
    assert_holds(OP(SUBTRACT, OP(MULTIPLY, x, x), 1 + 0x1p-11), 0, 8 - 0x1p-11);
}

static void integers_divide_as_in_python_and_never_trap(void **state) {
    (void)state;
    yoke_array *a = ROW(YOKE_I32, 7, -7, 7, -7, 5, INT32_MIN),
               *b = ROW(YOKE_I32, 2, 2, -2, -2, 0, -1);
    assert_holds(OP(FLOOR_DIVIDE, a, b), 3, -4, -4, 3, 0, INT32_MIN);
    assert_holds(OP(REMAINDER, a, b), 1, 1, -1, -1, 0, 0);
}

static void reals_become_integers_within_their_limits(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 2.5, -2.5, 300, -INFINITY, NAN), *cut, *rounded;
    assert_ok(yoke_array_convert(x, YOKE_I8, 0, &cut));
    assert_ok(yoke_array_convert(x, YOKE_I8, YOKE_SATURATE, &rounded));
    assert_holds(cut, 2, -2, 127, -128, 0);
    assert_holds(rounded, 3, -3, 127, -128, 0);
}

static void saturating_integers_stop_and_round(void **state) {
    (void)state;
    yoke_array *a = ROW(YOKE_I8, 100, -100, 7, -7, -128, 3),
               *b = ROW(YOKE_I8, 100, -100, 2, 2, -1, 0);
    assert_holds(SATURATED(ADD, a, b), 127, -128, 9, -5, -128, 3);
    assert_holds(SATURATED(MULTIPLY, a, b), 127, 127, 14, -14, 127, 0);
    assert_holds(SATURATED(DIVIDE, a, b), 1, 1, 4, -4, 127, 127);
    assert_holds(SATURATED(MULTIPLY, a, 1.5), 127, -128, 11, -11, -128, 5);
}

static void numbers_past_an_arrays_type_keep_all_their_bits(void **state) {
    (void)state;
    const int64_t greatest = INT64_MAX, odd = ((int64_t)1 << 60) + 1;
    const uint64_t past = (uint64_t)INT64_MAX + 1;
    yoke_array *x, *u;
    assert_ok(yoke_array_from(device, &greatest, YOKE_I64, YOKE_SHAPE(1), &x));
    assert_holds(OP(LESS, x, past), 1);
    assert_holds(OP(EQUAL, past, x), 0);
    assert_ok(yoke_array_from(device, &odd, YOKE_U64, YOKE_SHAPE(1), &u));
    assert_holds(OP(GREATER, u, -1), 1);
    assert_holds(SATURATED(ADD, u, -odd), 0);
    assert_holds(SATURATED(ADD, 2 - odd, u), 2);
}

static void complex_functions_agree_with_the_c_library(void **state) {
    (void)state;
    const double parts[][2] = {{0.3, -0.4},   {-2, 0.0},   {-2, -0.0}, {0.0, 3},
                               {1e-9, 1e-10}, {-30, 1e-3}, {1, 1}};
    double complex z[sizeof parts / sizeof *parts];
    memcpy(z, parts, sizeof z);
    enum { COUNT = sizeof z / sizeof *z };
    static const struct {
        yoke_op op;
        double complex (*expected)(double complex);
    } cases[] = {{YOKE_OP_SQRT, csqrt}, {YOKE_OP_ASIN, casin}, {YOKE_OP_ACOSH, cacosh},
                 {YOKE_OP_ATAN, catan}, {YOKE_OP_TANH, ctanh}, {YOKE_OP_LOG, clog}};
    yoke_array *x;
    assert_ok(yoke_array_from(device, z, YOKE_C128, YOKE_SHAPE(COUNT), &x));
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        double complex found[COUNT];
        assert_ok(yoke_array_read(applied(cases[k].op, 0, YOKE_OPERANDS(x)), found));
        for (size_t i = 0; i < COUNT; i++)
            assert_true(cabs(found[i] - cases[k].expected(z[i])) <= 1e-13 * cabs(found[i]));
    }
}

static void the_users_code_is_typed_from_its_operands(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, -1, 4, 9), *i = ROW(YOKE_I16, 1, 2, 3), *result;
    assert_ok(
        yoke_array_map("i % n ? max(x, a) : pow(x, 0.5) + abs(T) // odd or even",
                       YOKE_OPERANDS(YOKE_NAMED("x", x), YOKE_NAMED("i", i), YOKE_NAMED("n", 2),
                                     YOKE_NAMED("a", 0.25), YOKE_NAMED("T", -1.0)),
                       YOKE_UNKNOWN, &result));
    assert_int_equal(yoke_array_type(result), YOKE_F32);
    assert_near(result, VALUES(0.25, 3, 9), 3, 1e-6);
    assert_ok(yoke_array_map("(x + 1) / 8", YOKE_OPERANDS(YOKE_NAMED("x", x)), YOKE_BOOL, &result));
    assert_holds(result, 0, 1, 1);
    assert_fails(yoke_array_map("float y = x;\nreturn y + z;", YOKE_OPERANDS(YOKE_NAMED("x", x)),
                                YOKE_UNKNOWN, &result),
                 YOKE_ERROR_BUILD, "does not compile");
    if (!strstr(yoke_last_error(), "code:2") && !strstr(yoke_last_error(), "code(2)"))
        fail_msg("no line 2 of the code in: %s", yoke_last_error());
}

int test_elementwise(void) {
    RUN("elementwise", SCOPED(a_chain_is_right_at_every_size_and_offset),
        SCOPED(views_broadcast_and_transpose), SCOPED(a_product_is_rounded_before_it_is_added),
        SCOPED(integers_divide_as_in_python_and_never_trap),
        SCOPED(reals_become_integers_within_their_limits),
        SCOPED(saturating_integers_stop_and_round),
        SCOPED(numbers_past_an_arrays_type_keep_all_their_bits),
        SCOPED(complex_functions_agree_with_the_c_library),
        SCOPED(the_users_code_is_typed_from_its_operands));
}
