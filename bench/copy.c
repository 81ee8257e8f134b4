/* Copies of 4 KiB to 16 MiB between ordinary memory and the GPU, each waited for, against the
 * driver's own. */
#include "raw_cuda.h"

#include <string.h>

enum { SMALLEST = 4 << 10, LARGEST = 16 << 20, BYTES_PER_RUN = 64 << 20, MAX_COPIES = 500 };

static yoke_context *context;
static yoke_kernel *count;
static int32_t *sent, *received;

typedef struct copy {
    size_t bytes, words;
    int times;
    yoke_buffer *buffer;
    CUdeviceptr address;
} copy;

/* Each run sends other data, so that a copy left out shows. */
static void renew(const copy *c) {
    static int32_t run;
    run++;
    for (size_t i = 0; i < c->words; i++)
        sent[i] = run + (int32_t)i;
}

static void check_received(const copy *c, int launches) {
    received[0] -= launches;
    bench_expect(memcmp(sent, received, c->bytes) == 0, "a copy is wrong");
}

static void launch_and_wait(const copy *c) {
    bench_check(YOKE_LAUNCH(count, yoke_with_group(YOKE_SIZE(1), 1, 1, 1), c->buffer, 1));
    bench_check(yoke_context_finish(context));
}

static double yoke_uploads(void *user) {
    const copy *c = user;
    renew(c);
    double start = bench_now();
    for (int i = 0; i < c->times; i++) {
        bench_check(yoke_buffer_write(c->buffer, 0, c->words, sent));
        bench_check(yoke_buffer_prefetch(c->buffer, NULL));
    }
    double seconds = bench_now() - start;
    launch_and_wait(c);
    bench_check(yoke_buffer_read(c->buffer, 0, c->words, received));
    check_received(c, 1);
    return seconds / c->times;
}

static double raw_uploads(void *user) {
    const copy *c = user;
    renew(c);
    raw_enter();
    double start = bench_now();
    for (int i = 0; i < c->times; i++)
        raw_upload(c->address, sent, c->bytes);
    double seconds = bench_now() - start;
    raw_download(received, c->address, c->bytes);
    raw_leave();
    check_received(c, 0);
    return seconds / c->times;
}

/* Before each download, a kernel writes the buffer and is waited for. */
static double yoke_downloads(void *user) {
    const copy *c = user;
    double seconds = 0;
    renew(c);
    bench_check(yoke_buffer_write(c->buffer, 0, c->words, sent));
    for (int i = 0; i < c->times; i++) {
        launch_and_wait(c);
        double start = bench_now();
        bench_check(yoke_buffer_read(c->buffer, 0, c->words, received));
        seconds += bench_now() - start;
    }
    check_received(c, c->times);
    return seconds / c->times;
}

static double raw_downloads(void *user) {
    copy *c = user;
    CUfunction function = raw_function(count);
    int step = 1;
    void *params[] = {&c->address, &step};
    double seconds = 0;
    renew(c);
    raw_enter();
    raw_upload(c->address, sent, c->bytes);
    for (int i = 0; i < c->times; i++) {
        raw_check(cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, raw_stream, params, NULL));
        raw_wait();
        double start = bench_now();
        raw_download(received, c->address, c->bytes);
        seconds += bench_now() - start;
    }
    raw_leave();
    check_received(c, c->times);
    return seconds / c->times;
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    context = raw_open();
    count = bench_counter_make(context, "cuda").kernel;
    sent = bench_alloc(LARGEST);
    received = bench_alloc(LARGEST);
    copy c = {.address = raw_alloc(LARGEST)};
    for (c.bytes = SMALLEST; c.bytes <= LARGEST; c.bytes *= 2) {
        char title[64];
        c.words = c.bytes / sizeof *sent;
        c.times =
            BYTES_PER_RUN / c.bytes < MAX_COPIES ? (int)(BYTES_PER_RUN / c.bytes) : MAX_COPIES;
        bench_check(yoke_buffer_new(context, c.words, YOKE_I32, &c.buffer));
        (void)snprintf(title, sizeof title, "upload %zu KiB", c.bytes >> 10);
        bench_compare(title, (bench_side){"yoke", yoke_uploads, &c},
                      (bench_side){"raw CUDA", raw_uploads, &c});
        (void)snprintf(title, sizeof title, "download %zu KiB", c.bytes >> 10);
        bench_compare(title, (bench_side){"yoke", yoke_downloads, &c},
                      (bench_side){"raw CUDA", raw_downloads, &c});
        bench_check(yoke_buffer_close(c.buffer));
    }
    bench_check(yoke_context_close(context));
    free(received);
    free(sent);
    return 0;
}
