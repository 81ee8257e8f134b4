/* Refusals, types and views: all that builds no kernel. */
#include "suite.h"

static yoke_array *zeros(yoke_type type, const int64_t *shape, size_t ndim) {
    yoke_array *made;
    assert_ok(yoke_array_zeros(device, type, shape, ndim, &made));
    return made;
}

static void mistakes_are_refused_with_both_shapes_or_types(void **state) {
    (void)state;
    yoke_array *m = zeros(YOKE_F32, YOKE_SHAPE(2, 3)), *v = zeros(YOKE_F32, YOKE_SHAPE(4)),
               *result = m;
    yoke_array *bytes = zeros(YOKE_U8, YOKE_SHAPE(3));
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, m, v), YOKE_ERROR_ARGUMENT, "(2, 3) and (4,)");
    assert_null(result);
    assert_fails(yoke_array_matmul(m, m, &result), YOKE_ERROR_ARGUMENT, "(2, 3) and (2, 3)");
    assert_fails(yoke_array_concat((yoke_array *[]){m, v}, 2, 0, &result), YOKE_ERROR_ARGUMENT,
                 "(2, 3) and (4,)");
    assert_fails(yoke_array_reshape(m, YOKE_SHAPE(4, -1), 0, &result), YOKE_ERROR_ARGUMENT,
                 "(4, -1)");
    assert_fails(yoke_array_sort(m, 2, 0, &result, NULL), YOKE_ERROR_INDEX, "axis 2");
    assert_fails(yoke_array_index(m, YOKE_INDICES(YOKE_AT(-3)), &result), YOKE_ERROR_INDEX,
                 "index -3");
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, bytes, 256), YOKE_ERROR_RANGE,
                 "256 does not fit uint8");
    assert_fails(YOKE_APPLY(YOKE_OP_BITWISE_OR, &result, m, m), YOKE_ERROR_TYPE, "float32");
    assert_fails(yoke_array_update(bytes, YOKE_OP_DIVIDE, YOKE_OPERAND(2)), YOKE_ERROR_TYPE,
                 "uint8");
    assert_fails(yoke_array_reduce(YOKE_REDUCE_MAX, PART(m, FROM(2)), NULL, &result),
                 YOKE_ERROR_ARGUMENT, "(0, 3)");
    assert_fails(yoke_array_zeros(device, YOKE_F32, YOKE_SHAPE(1L << 40, 1L << 40), &result),
                 YOKE_ERROR_ARGUMENT, "more elements");
    assert_fails(
        yoke_array_sequence(device, YOKE_OPERAND(0), YOKE_OPERAND(100), 3, YOKE_I8, &result),
        YOKE_ERROR_RANGE, "int8");
}

static void null_and_foreign_handles_are_refused(void **state) {
    (void)state;
    yoke_context *other = open_context(options);
    yoke_device *elsewhere;
    yoke_array *ours = zeros(YOKE_F32, YOKE_SHAPE(2)), *theirs, *result;
    assert_ok(yoke_context_device(other, NULL, &elsewhere));
    assert_ok(yoke_array_zeros(elsewhere, YOKE_F32, YOKE_SHAPE(2), &theirs));
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, ours, theirs), YOKE_ERROR_ARGUMENT,
                 "another context");
    assert_fails(yoke_array_copy(ours, elsewhere, &result), YOKE_ERROR_ARGUMENT, "another context");
    assert_fails(yoke_array_copy(NULL, NULL, &result), YOKE_ERROR_ARGUMENT, "NULL");
    assert_fails(yoke_array_copy(ours, NULL, NULL), YOKE_ERROR_ARGUMENT, "NULL");
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, 1, 2), YOKE_ERROR_TYPE, "array");
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, ours), YOKE_ERROR_ARGUMENT, "2 operands");
    yoke_array_retain(theirs);
    assert_ok(yoke_context_close(other));
    assert_fails(yoke_array_copy(theirs, NULL, &result), YOKE_ERROR_RELEASED, "closed");
    assert_int_equal(yoke_array_count(theirs), 2);
    assert_ok(yoke_array_release(theirs));
}

static void doubles_are_refused_on_a_device_without_them(void **state) {
    (void)state;
    if (!strstr(options, "mock"))
        skip(); /* only mock can be told to lack them */
    yoke_context *other = open_context("backend=mock, mock.fp64=off");
    yoke_device *single;
    yoke_array *whole, *result;
    assert_ok(yoke_context_device(other, NULL, &single));
    assert_fails(yoke_array_zeros(single, YOKE_F64, NULL, 0, &result), YOKE_ERROR_UNSUPPORTED,
                 "cannot hold float64; use float32");
    assert_ok(yoke_array_zeros(single, YOKE_I32, NULL, 0, &whole));
    assert_fails(yoke_array_convert(whole, YOKE_C128, 0, &result), YOKE_ERROR_UNSUPPORTED,
                 "complex128");
    assert_int_equal(yoke_array_type(OP(DIVIDE, whole, 2)), YOKE_F32);
    assert_ok(yoke_context_close(other));
}

static void types_promote_as_in_numpy(void **state) {
    (void)state;
    static const yoke_type cases[][3] = {
        {YOKE_I8, YOKE_U8, YOKE_I16},    {YOKE_U32, YOKE_I16, YOKE_I64},
        {YOKE_U8, YOKE_I32, YOKE_I32},   {YOKE_BOOL, YOKE_U16, YOKE_U16},
        {YOKE_I16, YOKE_F32, YOKE_F32},  {YOKE_I32, YOKE_F32, YOKE_F64},
        {YOKE_F64, YOKE_C64, YOKE_C128}, {YOKE_U64, YOKE_I8, YOKE_UNKNOWN}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(yoke_type_promote(cases[i][0], cases[i][1]), cases[i][2]);
        assert_int_equal(yoke_type_promote(cases[i][1], cases[i][0]), cases[i][2]);
    }
    yoke_array *singles = zeros(YOKE_F32, NULL, 0), *bytes = zeros(YOKE_I8, NULL, 0);
    assert_int_equal(yoke_array_type(OP(ADD, singles, 0.1)), YOKE_F32);
    assert_int_equal(yoke_array_type(OP(ADD, singles, YOKE_VECTOR(VALUES(0, 1), 2, YOKE_F64))),
                     YOKE_C64);
    assert_int_equal(yoke_array_type(OP(ADD, bytes, 1)), YOKE_I8);
    assert_int_equal(yoke_array_type(OP(LESS, bytes, 1000)), YOKE_BOOL);
}

static void views_stay_within_their_memory(void **state) {
    (void)state;
    yoke_array *m = upload(VALUES(0, 1, 2, 3, 4, 5, 6, 7), YOKE_I32, YOKE_SHAPE(2, 4)), *result;
    assert_holds(PART(m, YOKE_SLICE(9, -9, -1), YOKE_SLICE(-3, 99, 2)), 5, 7, 1, 3);
    assert_ok(yoke_array_reshape(PART(m, YOKE_EVERY, YOKE_SLICE(0, 4, 2)), YOKE_SHAPE(-1),
                                 YOKE_RESHAPE_VIEW, &result));
    assert_holds(result, 0, 2, 4, 6);
    assert_fails(yoke_array_reshape(transposed(m), YOKE_SHAPE(8), YOKE_RESHAPE_VIEW, &result),
                 YOKE_ERROR_ARGUMENT, "without a copy");
    assert_fails(yoke_array_strided(m, 2, (int64_t[]){3}, (int64_t[]){3}, 1, &result),
                 YOKE_ERROR_ARGUMENT, "outside");
    assert_ok(yoke_array_broadcast(m, YOKE_SHAPE(3, 2, 4), &result));
    assert_fails(yoke_array_assign(PART(result, YOKE_AT(0)), NULL, 0, YOKE_OPERAND(1)),
                 YOKE_ERROR_ARGUMENT, "read-only");
}

static void empty_arrays_have_results_too(void **state) {
    (void)state;
    yoke_array *none = zeros(YOKE_F32, YOKE_SHAPE(0, 2)), *result;
    assert_holds(reduced(YOKE_REDUCE_PROD, OP(SIN, none), 0, 0), 1, 1);
    assert_ok(yoke_array_matmul(transposed(none), none, &result));
    assert_holds(result, 0, 0, 0, 0);
    assert_ok(yoke_array_sort(none, 0, 0, NULL, &result));
    assert_int_equal(yoke_array_shape(result)[1], 2);
}

int test_errors(void) {
    RUN("errors", SCOPED(mistakes_are_refused_with_both_shapes_or_types),
        SCOPED(null_and_foreign_handles_are_refused),
        SCOPED(doubles_are_refused_on_a_device_without_them), SCOPED(types_promote_as_in_numpy),
        SCOPED(views_stay_within_their_memory), SCOPED(empty_arrays_have_results_too));
}
