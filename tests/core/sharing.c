/* Memory that is shared with other libraries: loans and native pointers. */
#include "kernels.h"
#include <sys/mman.h>

static yoke_loan *lend_on_device(const fixture *f, yoke_buffer *buffer, uint32_t **lent) {
    yoke_device *device;
    yoke_loan *loan;
    assert_ok(yoke_context_device(f->ctx, NULL, &device));
    assert_ok(yoke_buffer_lend(buffer, device, YOKE_STREAM_NONE, (void **)lent, &loan));
    return loan;
}

static void lent_memory_is_the_true_copy_and_outlives_the_context(void **state) {
    (void)state;
    for (int on_device = 0; on_device < 2; on_device++) {
        fixture f = open_mock("mock.devices=2, mock.checks=off");
        yoke_buffer *y = ramp(&f, 4, 0);
        yoke_device *device, *elsewhere;
        yoke_loan *loan, *second;
        uint32_t *lent, value = 77;
        assert_ok(yoke_context_device(f.ctx, "0", &device));
        assert_ok(yoke_context_device(f.ctx, "1", &elsewhere));
        assert_ok(yoke_buffer_lend(y, on_device ? device : NULL, YOKE_STREAM_NONE, (void **)&lent,
                                   &loan));
        assert_fails(yoke_buffer_lend(y, elsewhere, YOKE_STREAM_NONE, &(void *){0}, &second),
                     YOKE_ERROR_STATE, "cannot be lent on mock:1");
        assert_int_equal(element(y, 3), 3);
        lent[3] = 10;
        assert_int_equal(element(y, 3), 10);
        assert_ok(yoke_buffer_write(y, 0, 1, &value));
        assert_int_equal(lent[0], 77);
        assert_ok(yoke_buffer_evict(y));
        lent[3] = 11;
        assert_ok(YOKE_LAUNCH_ON(queue_on(&f, "1"), f.mix, YOKE_SIZE(4), y, y, 0));
        assert_int_equal(lent[3], 44);
        assert_ok(yoke_context_close(f.ctx));
        assert_int_equal(lent[3], 44);
        assert_ok(yoke_loan_return(loan));
        assert_no_violations();
    }
}

static void a_returned_loan_brings_the_borrowers_last_change(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = ramp(&f, 4, 0);
    yoke_device *device;
    yoke_loan *loan;
    uint32_t *lent;
    assert_ok(yoke_buffer_device(y, &device));
    assert_ok(
        yoke_buffer_lend(view_of(y, 1, 2), device, YOKE_STREAM_DEFAULT, (void **)&lent, &loan));
    lent[0] = 9;
    assert_ok(yoke_loan_return(loan));
    assert_int_equal(element(y, 1), 9);
    close_mock(&f);
}

static void native_memory_is_used_in_place(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t native[2] = {1, 2};
    yoke_device *device;
    yoke_buffer *y;
    assert_ok(yoke_context_device(f.ctx, NULL, &device));
    assert_ok(yoke_buffer_wrap_native(device, native, 2, YOKE_U32, &y));
    assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(2), y, y, 1));
    assert_ok(yoke_buffer_release(y));
    assert_int_equal(native[1], 9);
    assert_int_equal(stats_of(f.ctx).uploads + stats_of(f.ctx).downloads, 0);
    close_mock(&f);
}

static void lending_never_makes_yoke_write_read_only_memory(void **state) {
    (void)state;
    fixture f = open_mock("");
    uint32_t *data = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint32_t *lent;
    yoke_buffer *x;
    assert_ptr_not_equal(data, MAP_FAILED);
    data[1] = 6;
    assert_int_equal(mprotect(data, 8, PROT_READ), 0);
    assert_ok(yoke_buffer_wrap_readonly(f.ctx, data, 2, YOKE_U32, &x));
    yoke_loan *loan = lend_on_device(&f, x, &lent);
    assert_int_equal(lent[1], 6);
    assert_int_equal(element(x, 1), 6);
    assert_ok(yoke_loan_return(loan));
    close_mock(&f);
    assert_int_equal(munmap(data, 8), 0);
}

static void a_mapping_does_not_hide_the_borrowers_changes_beside_it(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = ramp(&f, 4, 0);
    uint32_t *lent, *mapped;
    yoke_loan *loan = lend_on_device(&f, y, &lent);
    assert_ok(yoke_buffer_map(y, 0, 1, YOKE_WRITE, (void **)&mapped));
    *mapped = 20;
    lent[3] = 30;
    assert_int_equal(element(y, 3), 30);
    assert_ok(yoke_buffer_sync(y));
    assert_ok(yoke_buffer_unmap(y, mapped));
    assert_int_equal(lent[0], 20);
    assert_ok(yoke_loan_return(loan));
    close_mock(&f);
}

static void lending_sends_held_launches_even_with_no_stream(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 1);
    uint32_t *lent, expected = 0;
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int i = 0; i < 100; i++, expected = 4 * expected + 1)
        assert_ok(YOKE_LAUNCH(f.mix, YOKE_SIZE(1), y, y, 1));
    int64_t sent = attribute_of(f.ctx, "calls");
    yoke_loan *loan = lend_on_device(&f, y, &lent);
    assert_in_range(attribute_of(f.ctx, "calls") - sent, 20, 100);
    while (attribute_of(f.ctx, "pending")) /* the borrower's own wait for the device */
        usleep(200);
    assert_int_equal(*lent, expected);
    assert_ok(yoke_loan_return(loan));
    assert_ok(yoke_compute_end(f.ctx));
    close_mock(&f);
}

static void unmapped_access_works_around_a_loan_without_minimize_copies(void **state) {
    (void)state;
    fixture f = open_mock("minimize_copies=off");
    uint32_t data[1] = {0}, *lent;
    yoke_buffer *y;
    assert_ok(yoke_buffer_wrap(f.ctx, data, 1, YOKE_U32, &y));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 4));
    data[0] = 5;
    yoke_loan *loan = lend_on_device(&f, y, &lent);
    assert_int_equal(*lent, 5);
    *lent = 6;
    assert_ok(yoke_loan_return(loan));
    assert_int_equal(data[0], 6);
    close_mock(&f);
}

static void a_replay_leaves_a_closed_queue_alone(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *y = zeros(&f, 1);
    yoke_queue *queue = queue_on(&f, NULL);
    yoke_graph *graph;
    uint32_t *lent;
    yoke_loan *loan = lend_on_device(&f, y, &lent);
    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_ok(YOKE_LAUNCH_ON(queue, f.count, YOKE_SIZE(1), y, 4));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_queue_release(queue));
    int64_t calls = attribute_of(f.ctx, "calls");
    assert_fails(yoke_graph_replay(graph, 1), YOKE_ERROR_RELEASED, "the queue has been released");
    assert_int_equal(attribute_of(f.ctx, "calls"), calls);
    assert_ok(yoke_loan_return(loan));
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lent_memory_is_the_true_copy_and_outlives_the_context),
        cmocka_unit_test(a_returned_loan_brings_the_borrowers_last_change),
        cmocka_unit_test(native_memory_is_used_in_place),
        cmocka_unit_test(lending_never_makes_yoke_write_read_only_memory),
        cmocka_unit_test(a_mapping_does_not_hide_the_borrowers_changes_beside_it),
        cmocka_unit_test(lending_sends_held_launches_even_with_no_stream),
        cmocka_unit_test(unmapped_access_works_around_a_loan_without_minimize_copies),
        cmocka_unit_test(a_replay_leaves_a_closed_queue_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
