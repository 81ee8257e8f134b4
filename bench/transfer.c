/* Copies of 1 GiB of ordinary memory, against the driver's rate with pinned memory. */
#include "raw_cuda.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#define BYTES ((size_t)1 << 30)
#define WORDS (BYTES / sizeof(int32_t))

static yoke_context *context;
static yoke_kernel *count;
static yoke_buffer *source; /* holds `pinned` on the device, with `launches` added to word 0 */
static int32_t launches;
static int32_t *pinned, *used;
static CUdeviceptr address;

/* Untouched memory, asking for huge pages as NumPy does. */
static int32_t *new_array(void) {
    void *array = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bench_expect(array != MAP_FAILED, "out of memory");
    (void)madvise(array, BYTES, MADV_HUGEPAGE);
    return array;
}

static void fill(int32_t *array) {
    for (size_t i = 0; i < WORDS; i++)
        array[i] = (int32_t)i;
}

/* It also spoils a word in each page, for the next copy to mend. */
static void check(int32_t *array, int32_t first) {
    int32_t wrong = array[0] ^ first;
    for (size_t i = 1; i < WORDS; i++)
        wrong |= array[i] ^ (int32_t)i;
    bench_expect(!wrong, "a copy is wrong");
    for (size_t i = 0; array != pinned && i < WORDS; i += 1024)
        array[i] = -1;
}

static void touch_on_device(yoke_buffer *buffer) {
    bench_check(YOKE_LAUNCH(count, yoke_with_group(YOKE_SIZE(1), 1, 1, 1), buffer, 1));
    bench_check(yoke_context_finish(context));
}

static double yoke_upload(void *unused) {
    (void)unused;
    int32_t *array = new_array();
    yoke_buffer *buffer = NULL;
    fill(array);
    double start = bench_now();
    bench_check(yoke_buffer_wrap(context, array, WORDS, YOKE_I32, &buffer));
    bench_check(yoke_buffer_prefetch(buffer, NULL));
    double seconds = bench_now() - start;
    touch_on_device(buffer);
    bench_check(yoke_buffer_close(buffer));
    check(array, 1);
    (void)munmap(array, BYTES);
    return seconds;
}

/* Into `target`, or a new array if that is NULL. */
static double yoke_download(void *target) {
    int32_t *array = target ? target : new_array();
    touch_on_device(source);
    double start = bench_now();
    bench_check(yoke_buffer_read(source, 0, WORDS, array));
    double seconds = bench_now() - start;
    check(array, ++launches);
    if (!target)
        (void)munmap(array, BYTES);
    return seconds;
}

static double pinned_upload(void *unused) {
    (void)unused;
    raw_enter();
    double start = bench_now();
    raw_upload(address, pinned, BYTES);
    double seconds = bench_now() - start;
    raw_leave();
    return seconds;
}

/* Gives back what pinned_upload sent, and so checks that too. */
static double driver_download(void *target) {
    int32_t *array = target ? target : new_array();
    array[WORDS - 1] = -1;
    raw_enter();
    double start = bench_now();
    raw_download(array, address, BYTES);
    double seconds = bench_now() - start;
    raw_leave();
    check(array, 0);
    if (!target)
        (void)munmap(array, BYTES);
    return seconds;
}

static void print_threads(void) {
    cpu_set_t allowed;
    yoke_setting setting = {.struct_size = sizeof setting};
    bench_expect(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "sched_getaffinity");
    for (size_t i = 0; yoke_context_setting(context, i, &setting) == YOKE_OK; i++)
        if (strcmp(setting.key, "transfer_threads") == 0)
            printf("# up to %s threads, on %d processors\n", setting.value, CPU_COUNT(&allowed));
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    context = raw_open();
    print_threads();
    count = bench_counter_make(context, "cuda").kernel;
    address = raw_alloc(BYTES);
    used = new_array();
    pinned = new_array();
    fill(pinned);
    bench_check(yoke_buffer_from(context, pinned, WORDS, YOKE_I32, &source));
    raw_enter();
    raw_check(cu.MemHostRegister(pinned, BYTES, 0));
    raw_leave();

    bench_compare("upload 1 GiB, a new array", (bench_side){"yoke", yoke_upload, NULL},
                  (bench_side){"pinned", pinned_upload, NULL});
    bench_compare("download 1 GiB, into a used array", (bench_side){"yoke", yoke_download, used},
                  (bench_side){"pinned", driver_download, pinned});
    bench_compare("download 1 GiB, into a new array", (bench_side){"yoke", yoke_download, NULL},
                  (bench_side){"raw CUDA", driver_download, NULL});
    bench_check(yoke_context_close(context));
    return 0;
}
