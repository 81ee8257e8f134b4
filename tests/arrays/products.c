/* Matrix products. The large ones go to the device's library, where it has one. */
#include "suite.h"

#include <complex.h>

/* Two m x k matrices, each times the transpose of an n x k one. */
static void check_product(yoke_type type, int64_t m, int64_t k, int64_t n, bool recorded) {
    double *a = whole_numbers(2 * m * k, 10), *b = whole_numbers((n + 1) * k, 10);
    double *c = scratch((size_t)(2 * m * n), sizeof *c);
    for (int64_t i = 0; i < 2 * m * n; i++)
        for (int64_t p = 0; p < k; p++)
            c[i] += a[i / n * k + p] * b[(i % n + 1) * k + p];
    yoke_array *left = upload(a, type, YOKE_SHAPE(2, m, k)), *product;
    yoke_array *right = transposed(PART(upload(b, type, YOKE_SHAPE(n + 1, k)), FROM(1)));
    yoke_graph *graph = NULL;
    if (recorded)
        assert_ok(yoke_record_begin(context, &graph));
    assert_ok(yoke_array_matmul(left, right, &product));
    if (recorded) {
        assert_ok(yoke_record_end(graph));
        assert_ok(yoke_graph_replay(graph, 2));
    }
    assert_values(product, c, 2 * m * n);
}

static void products_match_three_loops(void **state) {
    (void)state;
    check_product(YOKE_F32, 70, 133, 45, false);
    check_product(YOKE_F32, 16, 1, 16, false);
    check_product(YOKE_F32, 3, 50, 2, false);
    check_product(YOKE_F32, 260, 33, 130, true);
}

static void a_large_complex_product_matches_too(void **state) {
    (void)state;
    enum { SIDE = 130, COUNT = SIDE * SIDE };
    double complex *a = (double complex *)whole_numbers(2L * COUNT, 10);
    double complex *found = scratch(COUNT, sizeof *found);
    yoke_array *x, *product;
    assert_ok(yoke_array_from(device, a, YOKE_C128, YOKE_SHAPE(SIDE, SIDE), &x));
    assert_ok(yoke_array_matmul(x, x, &product));
    assert_ok(yoke_array_read(product, found));
    for (int i = 0; i < COUNT; i++) {
        double complex sum = 0;
        for (int p = 0; p < SIDE; p++)
            sum += a[i / SIDE * SIDE + p] * a[p * SIDE + i % SIDE];
        assert_true(found[i] == sum);
    }
}

/* The variable LIBRARY names the one that the device must use. */
static void the_profile_names_the_library(void **state) {
    (void)state;
    const char *library = getenv("LIBRARY");
    yoke_mode mode = yoke_context_mode(context);
    assert_ok(yoke_context_set_mode(context, mode | YOKE_MODE_PROFILE));
    check_product(YOKE_F32, 260, 33, 130, false);
    assert_int_equal(count_kernels(library ? library : "matmul"), 1);
    assert_ok(yoke_context_set_mode(context, mode));
}

int test_products(void) {
    RUN("products", SCOPED(products_match_three_loops), SCOPED(a_large_complex_product_matches_too),
        SCOPED(the_profile_names_the_library));
}
