/* Results are as if each call had run at once, whatever happens to their inputs afterwards. These
 * tests keep to a few expressions, since each new one costs a build. */
#include "suite.h"

#include <pthread.h>

static yoke_kernel *scale_kernel(void) {
    static const char cuda[] = "__global__ void scale(float *x, float a) { x[threadIdx.x] *= a; }";
    static const char opencl[] =
        "kernel void scale(global float *x, float a) { x[get_global_id(0)] *= a; }";
    const yoke_source variants[] = {
        {.struct_size = sizeof *variants, .language = "cuda", .data = cuda, .size = strlen(cuda)},
        {.struct_size = sizeof *variants,
         .language = "opencl",
         .data = opencl,
         .size = strlen(opencl)}};
    yoke_program_params params = {
        .struct_size = sizeof params, .sources = variants, .source_count = 2};
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_create(context, &params, &program));
    assert_ok(yoke_program_kernel(program, "scale", &kernel));
    return kernel;
}

#define TWO_ITEMS yoke_with_group(YOKE_SIZE(2), 2, 1, 1)

static yoke_array *over(yoke_buffer *buffer) {
    yoke_array *made;
    assert_ok(yoke_array_from_buffer(NULL, buffer, 0, (int64_t[]){2}, NULL, 1, &made));
    return made;
}

static void every_kind_of_write_comes_after_the_lazy_reads(void **state) {
    (void)state;
    yoke_kernel *scale = scale_kernel();
    yoke_buffer *buffer, *other;
    yoke_array *x = ROW(YOKE_F32, 1, 2), *seen[8];
    float *mapped;
    seen[0] = OP(ADD, x, 10);
    assert_ok(yoke_array_buffer(x, &buffer, NULL));
    for (int i = 1; i <= 2; i++) { /* the second launch could take the fast path */
        assert_ok(YOKE_LAUNCH(scale, TWO_ITEMS, buffer, 2));
        seen[i] = OP(ADD, x, 10);
    }
    assert_ok(YOKE_LAUNCH(scale, TWO_ITEMS, buffer, 2));
    seen[3] = OP(ADD, x, 10);
    assert_ok(yoke_buffer_fill(buffer, &(float){5}, NULL));
    seen[4] = OP(ADD, x, 10);
    assert_ok(yoke_buffer_write(buffer, 1, 1, &(float){6}));
    seen[5] = OP(ADD, x, 10);
    assert_ok(yoke_buffer_map(buffer, 0, 1, YOKE_WRITE, (void **)&mapped));
    *mapped = 7;
    assert_ok(yoke_buffer_unmap(buffer, mapped));
    seen[6] = OP(ADD, x, 10);
    assert_ok(yoke_buffer_new(context, 2, YOKE_F32, &other));
    assert_ok(yoke_buffer_copy(buffer, other, NULL));
    seen[7] = OP(ADD, x, 10);
    assert_ok(yoke_array_update(over(buffer), YOKE_OP_ADD, YOKE_OPERAND(1)));
    static const double expected[][2] = {{11, 12}, {12, 14}, {14, 18}, {18, 26},
                                         {15, 15}, {15, 16}, {17, 16}, {10, 10}};
    for (size_t i = 0; i < 8; i++)
        assert_values(seen[i], expected[i], 2);
    assert_holds(x, 1, 1);
}

static void memory_that_others_write_is_read_at_once(void **state) {
    (void)state;
    float values[2] = {1, 2}, *lent;
    yoke_buffer *buffer;
    yoke_loan *loan;
    assert_ok(yoke_buffer_wrap(context, values, 2, YOKE_F32, &buffer));
    yoke_array *x = over(buffer), *before = OP(ADD, x, 10);
    assert_ok(yoke_buffer_lend(buffer, NULL, YOKE_STREAM_NONE, (void **)&lent, &loan));
    lent[0] = 3;
    yoke_array *during = OP(ADD, x, 10);
    lent[0] = 4;
    assert_ok(yoke_loan_return(loan));
    yoke_array *after = OP(ADD, x, 10);
    assert_ok(yoke_buffer_close(buffer));
    values[0] = 5;
    assert_holds(before, 11, 12);
    assert_holds(during, 13, 12);
    assert_holds(after, 14, 12);
}

static void a_value_assigned_in_place_keeps_its_own_elements(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2), *value = OP(ADD, x, 10);
    uint64_t launches = stats_of(context).launches;
    assert_ok(yoke_array_assign(x, NULL, 0, YOKE_OPERAND(value)));
    assert_int_equal(stats_of(context).launches, launches + 1);
    assert_ok(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(100)));
    assert_holds(value, 11, 12);
    assert_holds(x, 111, 112);
}

static void a_kernel_takes_lazy_strided_and_single_arrays(void **state) {
    (void)state;
    yoke_kernel *scale = scale_kernel();
    yoke_array *m = upload(VALUES(1, 2, 3, 4), YOKE_F32, YOKE_SHAPE(2, 2)), *lazy = OP(ADD, m, 10);
    assert_ok(YOKE_LAUNCH(scale, TWO_ITEMS, PART(m, YOKE_EVERY, YOKE_AT(1)),
                          PART(m, YOKE_AT(1), YOKE_AT(0))));
    assert_ok(YOKE_LAUNCH(scale, TWO_ITEMS, PART(lazy, YOKE_AT(1)), 2));
    assert_holds(m, 1, 6, 3, 12);
    assert_holds(lazy, 11, 12, 26, 28);
    assert_fails(YOKE_LAUNCH(scale, TWO_ITEMS, m, m), YOKE_ERROR_ARGUMENT, "got the shape (2, 2)");
}

/* Closes each step's handle, as Python does. */
static yoke_array *add_ones(yoke_array *x, int count) {
    for (int i = 0; i < count; i++) {
        yoke_array *next = OP(ADD, x, 1);
        assert_ok(yoke_array_close(x));
        x = next;
    }
    return x;
}

static void a_chain_is_one_kernel_with_no_temporaries(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2);
    assert_holds(OP(ADD, x, 0), 1, 2);
    yoke_stats before = stats_of(context);
    yoke_array *sum = add_ones(x, 3);
    assert_int_equal(stats_of(context).device_bytes, before.device_bytes);
    assert_holds(sum, 4, 5);
    assert_int_equal(stats_of(context).launches, before.launches + 1);
}

static void an_endless_chain_is_cut_and_builds_nothing_new(void **state) {
    (void)state;
    yoke_array *x = add_ones(ROW(YOKE_F32, 1, 2), 100);
    yoke_stats before = stats_of(context);
    x = add_ones(x, 2000);
    assert_int_equal(stats_of(context).compiles, before.compiles);
    assert_int_equal(stats_of(context).cache_hits, before.cache_hits);
    assert_in_range(stats_of(context).launches - before.launches, 10, 100);
    assert_holds(x, 2101, 2102);
}

static void a_loop_that_sums_what_it_changes_stops_building(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2);
    uint64_t builds = 0;
    for (int pass = 1; pass <= 30; pass++) {
        x = add_ones(x, 3);
        assert_holds(reduced(YOKE_REDUCE_SUM, x, ALL, 0), 3 + 6 * pass);
        yoke_stats now = stats_of(context);
        builds = pass == 2 ? now.compiles + now.cache_hits : builds;
        assert_true(pass < 2 || now.compiles + now.cache_hits == builds);
    }
}

static void a_replay_brings_recorded_results_up_to_date(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2), *before = OP(ADD, x, 10);
    yoke_graph *graph;
    float unused[2];
    assert_ok(yoke_record_begin(context, &graph));
    assert_ok(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1)));
    yoke_array *inside = OP(ADD, x, 10);
    assert_fails(yoke_array_read(inside, unused), YOKE_ERROR_STATE, "recording");
    assert_ok(yoke_record_end(graph));
    yoke_array *between = OP(ADD, x, 20);
    assert_ok(yoke_graph_replay(graph, 3));
    assert_holds(before, 11, 12);
    assert_holds(between, 21, 22);
    assert_holds(inside, 14, 15);
}

static void a_bracket_batches_array_code(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, 1, 2);
    assert_ok(yoke_compute_begin(context, "loop"));
    for (int i = 0; i < 400; i++)
        assert_ok(yoke_array_update(x, YOKE_OP_ADD, YOKE_OPERAND(1)));
    assert_ok(yoke_compute_end(context));
    assert_holds(x, 401, 402);
    if (strstr(options, "mock"))
        assert_true(stats_of(context).batched_launches > 0);
}

/* Reads a shared array lazily, and writes one of its own. Returns NULL if all was right. */
static void *count_up(void *shared) {
    yoke_array *own = NULL, *seen = NULL;
    float found[2];
    bool right =
        !yoke_scope_begin(context) && !YOKE_APPLY(YOKE_OP_ADD, &own, (yoke_array *)shared, 0);
    for (int i = 0; i < 100 && right; i++)
        right = !YOKE_APPLY(YOKE_OP_ADD, &seen, own, 10) &&
                !yoke_array_update(own, YOKE_OP_ADD, YOKE_OPERAND(1)) &&
                !yoke_array_read(seen, found) && found[1] == (float)(12 + i) &&
                !yoke_array_close(seen);
    return !yoke_scope_end(context) && right ? NULL : shared;
}

static void threads_share_a_context(void **state) {
    (void)state;
    yoke_array *shared = ROW(YOKE_F32, 1, 2);
    pthread_t threads[4];
    void *wrong[4];
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_up, shared), 0);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(pthread_join(threads[i], &wrong[i]), 0);
    for (size_t i = 0; i < 4; i++)
        assert_null(wrong[i]);
}

static void a_kept_result_outlives_the_scope_of_its_inputs(void **state) {
    (void)state;
    assert_ok(yoke_scope_begin(context));
    yoke_array *x = ROW(YOKE_F32, 1, 2), *kept = OP(ADD, x, 10), *result;
    yoke_array_retain(x);
    assert_ok(yoke_array_keep(kept));
    assert_ok(yoke_scope_end(context));
    assert_fails(YOKE_APPLY(YOKE_OP_ADD, &result, x, 1), YOKE_ERROR_RELEASED, "array");
    assert_ok(yoke_array_release(x));
    assert_holds(kept, 11, 12);
}

static void the_profile_names_a_kernel_by_its_expression(void **state) {
    (void)state;
    yoke_mode mode = yoke_context_mode(context);
    assert_ok(yoke_context_set_mode(context, mode | YOKE_MODE_PROFILE));
    yoke_array *x = ROW(YOKE_F32, 1, 2), *y = ROW(YOKE_F32, 3, 5);
    assert_holds(reduced(YOKE_REDUCE_SUM, OP(MULTIPLY, 2, OP(SUBTRACT, x, y)), ALL, 0), -10);
    assert_int_equal(count_kernels("sum(a*(x - y))"), 1);
    assert_ok(yoke_context_set_mode(context, mode));
}

static void arrays_beyond_the_devices_memory_are_evicted(void **state) {
    (void)state;
    if (!strstr(options, "mock"))
        skip(); /* only mock is sure to have memory of its own */
    enum { COUNT = 1 << 16, ARRAYS = 8 };
    char small[256];
    (void)snprintf(small, sizeof small, "%s, memory_limit=1M", options);
    yoke_context *own = open_context(small);
    yoke_device *place;
    yoke_array *all[ARRAYS];
    assert_ok(yoke_context_device(own, NULL, &place));
    assert_ok(yoke_array_zeros(place, YOKE_F32, YOKE_SHAPE(COUNT), &all[0]));
    for (int i = 1; i < ARRAYS; i++) {
        assert_ok(yoke_array_evaluate(&all[i - 1], 1));
        all[i] = OP(ADD, all[i - 1], 1);
    }
    for (int i = 0; i < ARRAYS; i++)
        assert_holds(PART(all[i], YOKE_AT(-1)), i);
    yoke_array *sum = all[0]; /* one kernel for it all would not fit */
    for (int i = 1; i < ARRAYS; i++)
        sum = OP(ADD, sum, all[i]);
    assert_holds(PART(sum, YOKE_AT(-1)), 28);
    assert_true(stats_of(own).evictions > 0);
    assert_ok(yoke_context_close(own));
}

int test_laziness(void) {
    RUN("laziness", SCOPED(every_kind_of_write_comes_after_the_lazy_reads),
        SCOPED(memory_that_others_write_is_read_at_once),
        SCOPED(a_value_assigned_in_place_keeps_its_own_elements),
        SCOPED(a_kernel_takes_lazy_strided_and_single_arrays),
        SCOPED(a_chain_is_one_kernel_with_no_temporaries),
        SCOPED(an_endless_chain_is_cut_and_builds_nothing_new),
        SCOPED(a_loop_that_sums_what_it_changes_stops_building),
        SCOPED(a_replay_brings_recorded_results_up_to_date), SCOPED(a_bracket_batches_array_code),
        SCOPED(threads_share_a_context), SCOPED(a_kept_result_outlives_the_scope_of_its_inputs),
        SCOPED(the_profile_names_a_kernel_by_its_expression),
        SCOPED(arrays_beyond_the_devices_memory_are_evicted));
}
