/* What the tests of arrays share. Each test runs in a scope of one context, so that kernels are
 * built once, and compares with values that plain C works out on the host. */
#ifndef TESTS_ARRAYS_SUITE_H
#define TESTS_ARRAYS_SUITE_H

#include "support.h"

#include <math.h>
#include <stdbool.h>
#include <yoke/array.h>

extern const char *options;
extern yoke_context *context;
extern yoke_device *device;

int begin_scope(void **state);
int end_scope(void **state);
#define SCOPED(test) cmocka_unit_test_setup_teardown(test, begin_scope, end_scope)
/* Runs a group's tests, and returns how many failed. */
#define RUN(name, ...)                                                                             \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    return cmocka_run_group_tests_name(name, tests, NULL, NULL)

int test_elementwise(void);
int test_reductions(void);
int test_products(void);
int test_indexing(void);
int test_ordering(void);
int test_laziness(void);
int test_generators(void);
int test_errors(void);
int test_faults(void);
int test_huge(void);

/* Memory that lasts until the test ends. */
void *scratch(size_t count, size_t size);
/* Seeded whole numbers below `limit`. */
double *whole_numbers(int64_t count, int limit);

/* An array of any real or integer type from doubles, and back. */
yoke_array *upload(const double *values, yoke_type type, const int64_t *shape, size_t ndim);
double *download(yoke_array *array);
#define VALUES(...) ((const double[]){__VA_ARGS__})
#define ROW(type, ...)                                                                             \
    upload(VALUES(__VA_ARGS__), type, YOKE_SHAPE(sizeof VALUES(__VA_ARGS__) / sizeof(double)))

/* NaN equals NaN. `tolerance` is relative. */
void check_values(yoke_array *array, const double *expected, int64_t count, double tolerance,
                  const char *file, int line);
#define assert_values(array, expected, count)                                                      \
    check_values(array, expected, count, 0, __FILE__, __LINE__)
#define assert_near(array, expected, count, tolerance)                                             \
    check_values(array, expected, count, tolerance, __FILE__, __LINE__)
#define assert_holds(array, ...)                                                                   \
    assert_values(array, VALUES(__VA_ARGS__), sizeof VALUES(__VA_ARGS__) / sizeof(double))

/* These assert that the call succeeds, and return its result. */
yoke_array *applied(yoke_op op, uint32_t flags, const yoke_arg *operands, size_t count);
#define OP(name, ...) applied(YOKE_OP_##name, 0, YOKE_OPERANDS(__VA_ARGS__))
#define SATURATED(name, ...) applied(YOKE_OP_##name, YOKE_SATURATE, YOKE_OPERANDS(__VA_ARGS__))
yoke_array *indexed(yoke_array *array, const yoke_index *indices, size_t count);
#define PART(array, ...) indexed(array, YOKE_INDICES(__VA_ARGS__))
#define FROM(start) YOKE_SLICE(start, YOKE_OMITTED, 1)
#define UP_TO(stop) YOKE_SLICE(YOKE_OMITTED, stop, 1)
yoke_array *transposed(yoke_array *array);
/* An `axis` of ALL is all of them. */
yoke_array *reduced(yoke_reduction reduction, yoke_array *array, int64_t axis, uint32_t flags);
enum { ALL = 99 };
/* The kernels in the profile whose names have this part. It clears the profile. */
size_t count_kernels(const char *part);

#endif
