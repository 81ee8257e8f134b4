/* Costs that must not grow, on the configured device: that of a launch with the number of live
 * buffers, and that of a small write with the number of pieces that a buffer is written in. */
#include "harness.h"

#include <stdlib.h>

enum { LIVE_BUFFERS = 100000, STRIDE = 7919 /* a prime, so it visits each piece once */ };

static bench_counter alone;

/* Writes every other element in scattered order, over a buffer that a kernel wrote, and launches
 * the kernel on it again. */
static double scatter(void *user) {
    size_t pieces = *(const size_t *)user;
    yoke_geometry one = yoke_with_group(YOKE_SIZE(1), 1, 1, 1);
    yoke_buffer *buffer = NULL;
    bench_check(yoke_buffer_new(alone.context, 2 * pieces, YOKE_I32, &buffer));
    bench_check(YOKE_LAUNCH(alone.kernel, one, buffer, 1));
    bench_check(yoke_context_finish(alone.context));
    double start = bench_now();
    for (size_t i = 0; i < pieces; i++) {
        int32_t index = (int32_t)(2 * (i * STRIDE % pieces) + 1);
        bench_check(yoke_buffer_write(buffer, (size_t)index, 1, &index));
    }
    bench_check(YOKE_LAUNCH(alone.kernel, one, buffer, 1));
    bench_check(yoke_context_finish(alone.context));
    double seconds = bench_now() - start;

    int32_t *found = bench_alloc(2 * pieces * sizeof *found);
    bench_check(yoke_buffer_read(buffer, 0, 2 * pieces, found));
    for (int32_t i = 0; i < (int32_t)(2 * pieces); i++)
        bench_expect(found[i] == (i == 0 ? 2 : i % 2 * i), "a scattered write is wrong");
    free(found);
    bench_check(yoke_buffer_close(buffer));
    return seconds / (double)pieces;
}

static bench_counter counter_in(yoke_context *context) {
    return bench_counter_make(context, bench_takes(context, "opencl") ? "opencl"
                                       : bench_takes(context, "cuda") ? "cuda"
                                                                      : "glsl");
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    yoke_context *context = bench_open(NULL);
    if (!context)
        return 0;
    alone = counter_in(context);
    yoke_context *other = NULL;
    bench_check(yoke_context_open(NULL, &other));
    bench_counter crowded = counter_in(other);
    for (int i = 0; i < LIVE_BUFFERS; i++) {
        yoke_buffer *buffer = NULL;
        bench_check(yoke_buffer_from(other, &i, 1, YOKE_I32, &buffer));
        bench_check(yoke_buffer_prefetch(buffer, NULL));
    }
    bench_compare("launch, by live buffers", (bench_side){"100,000", bench_counter_run, &crowded},
                  (bench_side){"1", bench_counter_run, &alone});
    bench_check(yoke_context_close(other));

    size_t pieces[] = {1000, 10000, 100000};
    bench_side few = {"1,000", scatter, &pieces[0]};
    bench_compare("scattered write, by pieces", (bench_side){"10,000", scatter, &pieces[1]}, few);
    bench_compare("scattered write, by pieces", (bench_side){"100,000", scatter, &pieces[2]}, few);
    bench_check(yoke_context_close(context));
    return 0;
}
