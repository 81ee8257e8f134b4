/* Sorting, distinct values and bins. */
#include "suite.h"

static const double *keys;
static int direction;

static int compare_places(const void *a, const void *b) {
    double i = *(const double *)a, j = *(const double *)b;
    double x = keys[(int64_t)i], y = keys[(int64_t)j];
    int order = isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
    return order ? order * direction : (i > j) - (i < j);
}

static void check_sort(yoke_type type, int64_t rows, int64_t columns, uint32_t flags) {
    int64_t count = rows * columns;
    double *x = whole_numbers(count, 30000), *places = scratch((size_t)count, sizeof *places);
    double *sorted = scratch((size_t)count, sizeof *sorted);
    static const double special[] = {NAN, -0.0, 0, INFINITY, -NAN, -INFINITY, 1e-3};
    for (int64_t i = 0; i < count; i++) {
        x[i] = type == YOKE_F32 && i % 5 == 0 ? (float)special[(int)x[i] % 7] : x[i] - 15000;
        places[i] = (double)(i % columns);
    }
    direction = flags ? -1 : 1;
    for (int64_t start = 0; start < count; start += columns) {
        keys = x + start;
        qsort(places + start, (size_t)columns, sizeof *places, compare_places);
        for (int64_t i = start; i < start + columns; i++)
            sorted[i] = keys[(int64_t)places[i]];
    }
    yoke_array *values, *indices;
    assert_ok(
        yoke_array_sort(upload(x, type, YOKE_SHAPE(rows, columns)), -1, flags, &values, &indices));
    assert_values(values, sorted, count);
    assert_values(indices, places, count);
}

static void a_sort_is_stable_with_nan_last(void **state) {
    (void)state;
    check_sort(YOKE_F32, 7, 50, 0);
    check_sort(YOKE_F32, 7, 50, YOKE_DESCENDING);
    check_sort(YOKE_F32, 3, 4097, 0);
    check_sort(YOKE_F32, 2, 70001, YOKE_DESCENDING);
}

static void signed_integers_of_other_widths_sort(void **state) {
    (void)state;
    check_sort(YOKE_I16, 2, 9000, 0);
    check_sort(YOKE_I64, 2, 9000, 0);
}

static void unique_gives_all_four_results(void **state) {
    (void)state;
    yoke_array *values, *firsts, *inverse, *counts;
    assert_ok(yoke_array_unique(ROW(YOKE_F32, 5, NAN, 2, 5, NAN, 2, 5), &values, &firsts, &inverse,
                                &counts));
    assert_holds(values, 2, 5, NAN, NAN);
    assert_holds(firsts, 2, 0, 1, 4);
    assert_holds(inverse, 1, 2, 0, 1, 3, 0, 1);
    assert_holds(counts, 2, 3, 1, 1);
}

static void bins_count_and_weigh(void **state) {
    (void)state;
    enum { COUNT = 70001 };
    static const int lengths[] = {3, 300, 5000};
    for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
        double *bins = whole_numbers(COUNT, lengths[k]), *weights = whole_numbers(COUNT, 100);
        double *counts = scratch(5000, sizeof *counts), *sums = scratch(5000, sizeof *sums);
        bins[7] = lengths[k] - 1;
        for (int64_t i = 0; i < COUNT; i++) {
            counts[(int)bins[i]]++;
            sums[(int)bins[i]] += weights[i];
        }
        yoke_array *array = upload(bins, YOKE_I32, YOKE_SHAPE(COUNT)), *result;
        assert_ok(yoke_array_bincount(array, NULL, 0, &result));
        assert_values(result, counts, lengths[k]);
        assert_ok(
            yoke_array_bincount(array, upload(weights, YOKE_F32, YOKE_SHAPE(COUNT)), 0, &result));
        assert_values(result, sums, lengths[k]);
    }
}

static void a_histograms_last_bin_includes_its_right_edge(void **state) {
    (void)state;
    yoke_array *x = ROW(YOKE_F32, -1, 0, 0.5, 1, 1, 3, 4, 4.5, NAN), *edges, *counts;
    assert_ok(yoke_array_bin_edges(x, 4, VALUES(0, 4), &edges));
    assert_ok(yoke_array_histogram(x, edges, NULL, &counts));
    assert_holds(edges, 0, 1, 2, 3, 4);
    assert_holds(counts, 2, 2, 0, 2);
}

int test_ordering(void) {
    RUN("ordering", SCOPED(a_sort_is_stable_with_nan_last),
        SCOPED(signed_integers_of_other_widths_sort), SCOPED(unique_gives_all_four_results),
        SCOPED(bins_count_and_weigh), SCOPED(a_histograms_last_bin_includes_its_right_edge));
}
