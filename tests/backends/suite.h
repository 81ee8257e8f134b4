/* One suite for every backend. Each test gets a context of its own, opened with the options from
 * the command line. */
#ifndef TESTS_BACKENDS_SUITE_H
#define TESTS_BACKENDS_SUITE_H

#include "support.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TEST(name) cmocka_unit_test_setup_teardown(name, suite_setup, suite_teardown)

extern yoke_context *context;

int suite_setup(void **state);
int suite_teardown(void **state);
/* Replaces the context with one that has these options too. */
void reopen(const char *more);
/* A kernel of kernels/suite.cl with its GLSL variant. Skips the test if it has none, and the device
 * takes no OpenCL C. */
yoke_kernel *kernel_named(const char *name);
yoke_queue *new_queue(void);

/* A buffer of random words, and a plain array of what it should hold. */
typedef struct tracked {
    yoke_buffer *buffer; /* a view, with guard words of `whole` on both sides */
    yoke_buffer *whole;
    uint32_t *model;
    size_t count;
    size_t guard;
} tracked;

/* All of these last until the end of the test. */
tracked track(size_t count);
tracked part_of(tracked parent, size_t start, size_t count);
/* Compares the buffer and its guards with the model. */
void check(tracked self);

/* y = a * x + y + 1, on the device and in the model. */
void launch_affine(yoke_queue *queue, tracked y, tracked x, uint32_t a);
void model_affine(tracked y, tracked x, uint32_t a);
void affine(yoke_queue *queue, tracked y, tracked x, uint32_t a);

int run_launch_tests(void);
int run_buffer_tests(void);
int run_queue_tests(void);
int run_relay_tests(void);

#endif
