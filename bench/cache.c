/* Building a program in a new context, from the disk cache and without it. */
#include "harness.h"

#include <stdio.h>

typedef struct build {
    const char *backend, *language;
    bool cached;
    int runs;
} build;

static double build_once(void *user) {
    build *b = user;
    char options[64];
    char text[512];
    (void)snprintf(options, sizeof options, "backend=%s%s", b->backend,
                   b->cached ? "" : ", cache_dir=off");
    /* A source that was never seen gets past the driver's own cache too. */
    (void)snprintf(text, sizeof text, "%s\n// %.0f\n", bench_counter_source(b->language),
                   b->cached ? 0 : 1e9 * bench_now());
    yoke_context *context = NULL;
    yoke_buffer *total = NULL;
    bench_check(yoke_context_open(options, &context));
    bench_check(yoke_buffer_new(context, 1, YOKE_I32, &total));
    bench_check(yoke_buffer_prefetch(total, NULL)); /* opens the device, which is no part of it */

    double start = bench_now();
    yoke_kernel *kernel = bench_kernel(context, b->language, text, "count");
    double seconds = bench_now() - start;

    int32_t found = 0;
    yoke_stats stats = {.struct_size = sizeof stats};
    bench_check(YOKE_LAUNCH(kernel, yoke_with_group(YOKE_SIZE(1), 1, 1, 1), total, 7));
    bench_check(yoke_buffer_read(total, 0, 1, &found));
    bench_check(yoke_context_stats(context, &stats));
    bench_expect(found == 7, "the built kernel is wrong");
    bench_expect(b->runs++ == 0 || stats.compiles == !b->cached, "the cache was not used as meant");
    bench_check(yoke_context_close(context));
    return seconds;
}

static void compare(const char *backend, const char *language) {
    char text[64];
    (void)snprintf(text, sizeof text, "backend=%s", backend);
    yoke_context *context = bench_open(text); /* keeps the driver started */
    if (context && bench_takes(context, language)) {
        build cached = {backend, language, true, 0};
        build cold = {backend, language, false, 0};
        (void)snprintf(text, sizeof text, "build, %s on %s", language, backend);
        bench_compare(text, (bench_side){"cached", build_once, &cached},
                      (bench_side){"cold", build_once, &cold});
    }
    bench_check(yoke_context_close(context));
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    compare("cuda", "cuda");
    compare("cuda", "opencl");
    compare("opencl", "opencl");
    compare("spirv", "glsl");
    return 0;
}
