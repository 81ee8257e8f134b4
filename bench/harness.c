#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_ROUNDS = 99 };

static int rounds = 7;

void bench_expect(bool holds, const char *what) {
    if (holds)
        return;
    (void)fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

void bench_check(yoke_status status) {
    if (status != YOKE_OK)
        bench_expect(false, yoke_last_error());
}

void *bench_alloc(size_t bytes) {
    void *memory = calloc(bytes, 1);
    bench_expect(memory != NULL, "out of memory");
    return memory;
}

void bench_start(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc < 2)
        return;
    char *end = NULL;
    long given = strtol(argv[1], &end, 10);
    bench_expect(argc == 2 && !*end && given >= 1 && given <= MAX_ROUNDS,
                 "the one argument is the number of rounds, from 1 to 99");
    rounds = (int)given;
}

double bench_now(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

yoke_device_info bench_device(yoke_context *context) {
    yoke_device *device = NULL;
    yoke_device_info info = {.struct_size = sizeof info};
    bench_check(yoke_context_device(context, NULL, &device));
    bench_check(yoke_device_describe(device, &info));
    return info;
}

yoke_context *bench_open(const char *options) {
    yoke_context *context = NULL;
    yoke_status status = yoke_context_open(options, &context);
    /* A backend that was not built is an error of the configuration. */
    if (status == YOKE_ERROR_NO_DEVICE || status == YOKE_ERROR_CONFIG) {
        printf("# skipped: %s\n", yoke_last_error());
        return NULL;
    }
    bench_check(status);
    yoke_device_info info = bench_device(context);
    printf("# %s: %s\n", info.backend, info.name);
    return context;
}

bool bench_takes(yoke_context *context, const char *language) {
    for (const char *const *taken = bench_device(context).languages; *taken; taken++)
        if (strcmp(*taken, language) == 0)
            return true;
    return false;
}

yoke_kernel *bench_kernel(yoke_context *context, const char *language, const char *text,
                          const char *name) {
    yoke_source source = {.struct_size = sizeof source,
                          .data = text,
                          .size = strlen(text),
                          .language = language,
                          .kernel_name = strcmp(language, "glsl") == 0 ? name : NULL};
    yoke_program_params params = {
        .struct_size = sizeof params, .sources = &source, .source_count = 1};
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    bench_check(yoke_program_create(context, &params, &program));
    bench_check(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

static int compare_times(const void *a, const void *b) {
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

static double sort_for_median(double *values) {
    qsort(values, (size_t)rounds, sizeof *values, compare_times);
    return (values[(rounds - 1) / 2] + values[rounds / 2]) / 2;
}

static void print_side(const char *name, double *times) {
    double median = sort_for_median(times);
    double spread = (times[rounds - 1 - rounds / 4] - times[rounds / 4]) / 2;
    bool brief = median < 1e-3;
    printf(" %10s %8.3f %s +-%4.1f%%", name, median * (brief ? 1e6 : 1e3), brief ? "us" : "ms",
           100 * spread / median);
}

void bench_compare(const char *title, bench_side first, bench_side second) {
    const bench_side sides[2] = {first, second};
    double times[2][MAX_ROUNDS];
    double ratios[MAX_ROUNDS];
    for (int side = 0; side < 2; side++)
        (void)sides[side].run(sides[side].user);
    for (int round = 0; round < rounds; round++) {
        for (int turn = 0; turn < 2; turn++) {
            int side = (round + turn) % 2;
            times[side][round] = sides[side].run(sides[side].user);
        }
        ratios[round] = times[0][round] / times[1][round];
    }
    printf("%-40s", title);
    print_side(first.name, times[0]);
    print_side(second.name, times[1]);
    printf("  ratio %.3f\n", sort_for_median(ratios));
}

const char *bench_counter_source(const char *language) {
    if (strcmp(language, "cuda") == 0)
        return "__global__ void count(int *total, int step) { *total += step; }";
    if (strcmp(language, "opencl") == 0)
        return "kernel void count(global int *total, int step) { *total += step; }";
    return "#version 450\n"
           "layout(local_size_x = 1) in;\n"
           "layout(binding = 0) buffer Total { int total[]; };\n"
           "layout(push_constant) uniform Step { int step; };\n"
           "void main() { total[0] += step; }\n";
}

bench_counter bench_counter_make(yoke_context *context, const char *language) {
    bench_counter counter = {
        .context = context,
        .kernel = bench_kernel(context, language, bench_counter_source(language), "count")};
    bench_check(yoke_buffer_new(context, 1, YOKE_I32, &counter.total));
    return counter;
}

double bench_counter_run(void *counter) {
    const bench_counter *c = counter;
    int32_t total = 0;
    bench_check(yoke_buffer_write(c->total, 0, 1, &total));
    double start = bench_now();
    for (int i = 0; i < BENCH_LAUNCHES; i++)
        bench_check(YOKE_LAUNCH(c->kernel, yoke_with_group(YOKE_SIZE(1), 1, 1, 1), c->total, 1));
    bench_check(yoke_context_finish(c->context));
    double seconds = bench_now() - start;
    bench_check(yoke_buffer_read(c->total, 0, 1, &total));
    bench_expect(total == BENCH_LAUNCHES, "yoke's launches were miscounted");
    return seconds / BENCH_LAUNCHES;
}
