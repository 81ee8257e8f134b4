/* What the C benchmarks share. Each takes one optional argument, the number of rounds. */
#ifndef BENCH_HARNESS_H
#define BENCH_HARNESS_H

#include <stdbool.h>
#include <yoke/yoke.h>

void bench_start(int argc, char **argv);
double bench_now(void); /* in seconds */

/* These end the program with a message on a failure. */
void bench_check(yoke_status status);
void bench_expect(bool holds, const char *what);
void *bench_alloc(size_t bytes); /* zeroed */

/* Prints the device's name. Without one, it says why and returns NULL. */
yoke_context *bench_open(const char *options);
yoke_device_info bench_device(yoke_context *context);
/* Whether the context's device takes this language. */
bool bench_takes(yoke_context *context, const char *language);
yoke_kernel *bench_kernel(yoke_context *context, const char *language, const char *text,
                          const char *name);

/* `run` does the work once, checks the result, and returns the seconds that one step took. */
typedef struct bench_side {
    const char *name;
    double (*run)(void *user);
    void *user;
} bench_side;

/* Warms both sides up, runs them in turns, and prints each one's median and spread (half the range
 * between the quartiles), and the median over the rounds of the first's time over the
 * second's, which a machine's drift affects less. */
void bench_compare(const char *title, bench_side first, bench_side second);

/* Launch cost is that of this many launches outside any bracket, the final wait included. */
enum { BENCH_LAUNCHES = 100000 };

/* A kernel `count(int *total, int step)` whose one item adds `step` to `*total`. */
typedef struct bench_counter {
    yoke_context *context;
    yoke_kernel *kernel;
    yoke_buffer *total;
} bench_counter;
/* `language` is cuda, opencl or glsl. */
bench_counter bench_counter_make(yoke_context *context, const char *language);
const char *bench_counter_source(const char *language);
/* A side that measures yoke's launch cost. */
double bench_counter_run(void *counter);

#endif
