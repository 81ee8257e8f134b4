/* Arrays of more than 2^32 elements. */
#include "suite.h"

#define COUNT (((int64_t)1 << 32) + 1000)

static void sizes_past_32_bits_work(void **state) {
    (void)state;
    uint64_t available, total;
    assert_ok(yoke_device_memory(device, &available, &total));
    if (available < 4 * (uint64_t)COUNT) {
        print_message("it needs 16 GiB of free device memory\n");
        skip();
    }
    yoke_array *x, *result;
    assert_ok(yoke_array_full(device, YOKE_OPERAND(1), YOKE_U8, YOKE_SHAPE(COUNT), &x));
    assert_ok(yoke_array_assign(x, YOKE_INDICES(YOKE_AT(-7)), YOKE_OPERAND(5)));
    assert_ok(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1)));
    assert_holds(reduced(YOKE_REDUCE_SUM, x, ALL, 0), 2.0 * COUNT + 4);
    assert_holds(reduced(YOKE_REDUCE_ARGMAX, x, ALL, 0), COUNT - 7);
    assert_holds(PART(x, YOKE_BY(ROW(YOKE_I64, COUNT - 7, 3))), 6, 2);
    assert_ok(yoke_array_nonzero(OP(GREATER, x, 2), &result));
    assert_holds(result, COUNT - 7);

    assert_ok(yoke_array_reshape(x, YOKE_SHAPE(-1, 8), 0, &result));
    assert_holds(reduced(YOKE_REDUCE_MAX, result, 0, 0), 2, 6, 2, 2, 2, 2, 2, 2);
    yoke_reduce_params bytes = {.struct_size = sizeof bytes, .type = YOKE_U8};
    assert_ok(yoke_array_scan(YOKE_REDUCE_SUM, x, &bytes, &result));
    assert_holds(PART(result, YOKE_AT(-1)), (2 * COUNT + 4) % 256);
    assert_ok(yoke_array_close(result));
    assert_ok(yoke_array_bincount(x, NULL, 0, &result));
    assert_holds(result, 0, 0, COUNT - 1, 0, 0, 0, 1);
    assert_ok(yoke_array_sort(x, 0, YOKE_DESCENDING, &result, NULL));
    assert_holds(PART(result, YOKE_BY(ROW(YOKE_I64, 0, 1, -1))), 6, 2, 2);
}

int test_huge(void) {
    RUN("huge", SCOPED(sizes_past_32_bits_work));
}
