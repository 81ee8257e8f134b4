/* Attributes, occupancy, global variables and extensions, on the backend of knobs.c. */
#include "kernels.h"
#include "knobs.h"

static knobs *inside;

static fixture open_knobs(void) {
    char options[4096];
    snprintf(options, sizeof options, "backend=knobs, plugin_path='%s/tests/core/.libs'",
             getenv("TOP_BUILDDIR"));
    fixture f = {.ctx = open_context(options)};
    yoke_device *device;
    const void *table;
    assert_ok(load_kernels(&f));
    assert_ok(yoke_context_device(f.ctx, NULL, &device));
    assert_ok(yoke_device_extension(device, "knobs", &table, &(void *){0}));
    inside = (knobs *)table;
    *inside = (knobs){.struct_size = sizeof *inside};
    return f;
}

static void attributes_that_are_set_reach_the_device_or_the_kernel(void **state) {
    (void)state;
    fixture f = open_knobs();
    yoke_device *device;
    const char *name;
    int64_t value;
    assert_ok(yoke_context_device(f.ctx, NULL, &device));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), zeros(&f, 1), 0));
    assert_ok(yoke_device_set_attribute(device, "turn", -3));
    assert_int_equal(inside->pending, 0);
    assert_ok(yoke_kernel_set_attribute(f.mix, NULL, "turn", 8));
    assert_int_equal(attribute_of(f.ctx, "turn"), -3);
    assert_ok(yoke_kernel_attribute_name(f.mix, NULL, 2, &name));
    assert_ok(yoke_kernel_attribute(f.mix, NULL, name, &value));
    assert_int_equal(value, 8);
    assert_fails(yoke_kernel_set_attribute(f.mix, NULL, "spin", 1), YOKE_ERROR_NOT_FOUND,
                 "it has max_group_items, local_bytes, turn");
    close_mock(&f);
}

static void a_kernels_attribute_holds_for_the_launches_after_it_and_no_others(void **state) {
    (void)state;
    fixture f = open_knobs();
    yoke_buffer *y = ramp(&f, 1, 0);
    yoke_graph *graph;
    assert_ok(yoke_compute_begin(f.ctx, NULL));
    for (int i = 0; i < 100; i++)
        assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 0));
    assert_ok(yoke_kernel_set_attribute(f.count, NULL, "turn", 1));
    assert_int_equal(inside->pending, 100);
    assert_ok(yoke_compute_end(f.ctx));

    assert_ok(yoke_record_begin(f.ctx, &graph));
    assert_ok(YOKE_LAUNCH(f.count, YOKE_SIZE(1), y, 0));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 128));
    assert_int_equal(attribute_of(f.ctx, "graphs"), 1);
    assert_ok(yoke_kernel_set_attribute(f.count, NULL, "turn", 2));
    assert_ok(yoke_graph_replay(graph, 128));
    assert_int_equal(attribute_of(f.ctx, "graphs"), 2); /* the first has yet to run */
    close_mock(&f);
}

static void occupancy_is_the_plugins_answer(void **state) {
    (void)state;
    fixture f = open_knobs();
    uint32_t groups;
    assert_ok(yoke_kernel_occupancy(f.mix, NULL, 256, 0, &groups));
    assert_int_equal(groups, 8);
    assert_ok(yoke_kernel_occupancy(f.mix, NULL, 256, 16 << 10, &groups));
    assert_int_equal(groups, 3);
    close_mock(&f);
}

static int run_double(const yoke_call *call) {
    EACH_ITEM (i, call) {
        inside->table[i] *= 2;
    }
    return 0;
}

static void a_global_is_ordered_with_kernels_that_do_not_name_it(void **state) {
    (void)state;
    fixture f = open_knobs();
    yoke_function function = {sizeof function, "double", "", run_double, NULL};
    yoke_program *program;
    yoke_kernel *twice;
    yoke_buffer *table, *y = zeros(&f, 4);
    uint32_t value = 3;
    assert_ok(yoke_program_from_functions(f.ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "double", &twice));
    assert_fails(yoke_program_global(program, NULL, "table", YOKE_STRUCT(12), &table),
                 YOKE_ERROR_ARGUMENT, "has 16 bytes");
    assert_ok(yoke_program_global(program, NULL, "table", YOKE_U32, &table));
    assert_int_equal(yoke_buffer_count(table), 4);
    assert_ok(yoke_buffer_fill(table, &value, queue_on(&f, NULL)));
    assert_ok(YOKE_LAUNCH(twice, YOKE_SIZE(4)));
    assert_int_equal(element(table, 3), 6);
    assert_ok(YOKE_LAUNCH(twice, YOKE_SIZE(4)));
    assert_ok(yoke_buffer_write(table, 0, 1, &value));
    assert_ok(YOKE_LAUNCH(twice, YOKE_SIZE(4)));
    assert_ok(YOKE_LAUNCH_ON(queue_on(&f, NULL), f.mix, YOKE_SIZE(4), y, table, 0));
    assert_int_equal(element(y, 0), 6);
    assert_int_equal(element(y, 3), 24);

    assert_ok(yoke_program_release(program));
    assert_int_equal(element(table, 3), 24);
    assert_int_equal(attribute_of(f.ctx, "programs"), 2);
    assert_ok(yoke_buffer_release(table));
    assert_int_equal(attribute_of(f.ctx, "programs"), 1);
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attributes_that_are_set_reach_the_device_or_the_kernel),
        cmocka_unit_test(a_kernels_attribute_holds_for_the_launches_after_it_and_no_others),
        cmocka_unit_test(occupancy_is_the_plugins_answer),
        cmocka_unit_test(a_global_is_ordered_with_kernels_that_do_not_name_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
