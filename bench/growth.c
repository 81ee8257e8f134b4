/* Work that must take about ten times as long at ten times the size. Each line compares the time of
 * one step at the two sizes, so a ratio near 1 is right and one near 10 is quadratic. It runs on
 * the mock backend, and counts only the calling thread's time, which is yoke's own. */
#include "harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static yoke_context *context;
static yoke_kernel *add;

static int run_add(const yoke_call *call) {
    *(int32_t *)call->args[0] += *(const int32_t *)call->args[1] + 1;
    return 0;
}

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static yoke_buffer *new_buffer(size_t count) {
    yoke_buffer *buffer;
    bench_check(yoke_buffer_new(context, count, YOKE_I32, &buffer));
    return buffer;
}

static yoke_buffer *element_of(yoke_buffer *buffer, size_t index) {
    yoke_buffer *view;
    bench_check(yoke_buffer_view(buffer, index, 1, &view));
    return view;
}

static yoke_queue *new_queue(const char *which) {
    yoke_device *device;
    yoke_queue *queue;
    bench_check(yoke_context_device(context, which, &device));
    bench_check(yoke_queue_create(context, device, 0, &queue));
    return queue;
}

static void expect_element(yoke_buffer *buffer, size_t index, int32_t expected) {
    int32_t found;
    bench_check(yoke_buffer_read(buffer, index, 1, &found));
    bench_expect(found == expected, "a result is wrong");
}

/* Each step writes a new row. Then the host, or a kernel on `reader`, reads all the rows. */
static double write_rows(size_t count, yoke_queue *reader) {
    yoke_buffer *rows = new_buffer(count), *zero = new_buffer(1), *sum = new_buffer(1);
    double start = thread_seconds();
    for (size_t i = 0; i < count; i++) {
        bench_check(YOKE_LAUNCH(add, YOKE_SIZE(1), element_of(rows, i), zero));
        bench_check(reader ? YOKE_LAUNCH_ON(reader, add, YOKE_SIZE(1), sum, rows)
                           : yoke_buffer_sync(rows));
    }
    double seconds = thread_seconds() - start;
    expect_element(rows, count - 1, 1);
    return seconds / (double)count;
}

static double rows_read_by_the_host(size_t count) {
    return write_rows(count, NULL);
}

static double rows_read_on_a_queue(size_t count) {
    return write_rows(count, new_queue("0"));
}

static double open_mappings(size_t count) {
    yoke_buffer *buffer = new_buffer(2 * count);
    void **mapped = bench_alloc(count * sizeof *mapped);
    double start = thread_seconds();
    for (size_t i = 0; i < count; i++)
        bench_check(
            yoke_buffer_map(buffer, 2 * i, 1, i % 2 ? YOKE_READ : YOKE_READ_WRITE, &mapped[i]));
    for (size_t i = 0; i < count; i++)
        bench_check(yoke_buffer_unmap(buffer, mapped[i]));
    double seconds = thread_seconds() - start;
    free(mapped);
    return seconds / (double)count;
}

static double finish_with_open_queues(size_t count) {
    enum { TIMES = 20 };
    for (size_t i = 0; i < count; i++)
        (void)new_queue("0");
    double start = thread_seconds();
    for (int i = 0; i < TIMES; i++)
        bench_check(yoke_context_finish(context));
    return (thread_seconds() - start) / (double)(TIMES * count);
}

/* Here the whole cost stays the same, however large the source is. */
static double copy_8_bytes_between_devices(size_t count) {
    yoke_buffer *large = new_buffer(count), *small = new_buffer(2), *front;
    yoke_queue *other = new_queue("1");
    bench_check(yoke_buffer_view(large, 0, 2, &front));
    bench_check(YOKE_LAUNCH(add, YOKE_SIZE(1), large, new_buffer(1)));
    bench_check(yoke_context_finish(context));
    double start = thread_seconds();
    bench_check(yoke_buffer_copy(small, front, other));
    expect_element(small, 0, 1);
    return thread_seconds() - start;
}

static double host_functions(size_t count) {
    yoke_function *functions = bench_alloc(count * sizeof *functions);
    char(*names)[24] = bench_alloc(count * sizeof *names);
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(names[i], sizeof *names, "f%zu", i);
        functions[i] = (yoke_function){sizeof *functions, names[i], "int *y", run_add, NULL};
    }
    yoke_program *program;
    yoke_kernel *kernel;
    double start = thread_seconds();
    bench_check(yoke_program_from_functions(context, functions, count, &program));
    for (size_t i = 0; i < count; i++)
        bench_check(yoke_program_kernel(program, names[i], &kernel));
    double seconds = thread_seconds() - start;
    free(names);
    free(functions);
    return seconds / (double)count;
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* Empty files of an entry's size stand for earlier builds, and fill the cache. The shaders that are
 * then built replace a quarter of them. This needs the spirv backend. */
static double builds_with_a_full_cache(size_t count) {
    enum { ENTRY_BYTES = 2560 };
    char folder[] = P_tmpdir "/yoke-growth-XXXXXX", words[160];
    bench_expect(mkdtemp(folder), "cannot make a folder");
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(words, sizeof words, "%s/%032zx.yoke", folder, i);
        int file = creat(words, 0600);
        bench_expect(file >= 0 && !ftruncate(file, ENTRY_BYTES) && !close(file), "cannot write");
    }
    yoke_context *own;
    (void)snprintf(words, sizeof words, "backend=spirv, cache_dir=%s, cache_size=%zu", folder,
                   count * ENTRY_BYTES);
    bench_check(yoke_context_open(words, &own));
    size_t builds = count / 4;
    double start = thread_seconds();
    for (size_t i = 0; i < builds; i++) {
        yoke_program *program;
        (void)snprintf(
            words, sizeof words,
            "#version 450\nlayout(binding = 0) buffer Y { uint y; }; void main() { y = %zuu; }", i);
        bench_check(yoke_program_from_source(own, words, "glsl", NULL, &program));
        bench_check(yoke_program_close(program));
    }
    double seconds = thread_seconds() - start;
    bench_check(yoke_context_close(own));
    bench_expect(nftw(folder, remove_file, 2, FTW_DEPTH | FTW_PHYS) == 0, "cannot clean up");
    return seconds / (double)builds;
}

typedef struct workload {
    const char *title;
    double (*run)(size_t count); /* gives the seconds of one step */
    size_t count;
} workload;

static const workload workloads[] = {
    {"a new row, then a sync", rows_read_by_the_host, 500},
    {"a new row, read on another queue", rows_read_on_a_queue, 500},
    {"a map among open mappings", open_mappings, 2000},
    {"a finish, for each open queue", finish_with_open_queues, 200},
    {"8 bytes between devices, by source", copy_8_bytes_between_devices, 1000000},
    {"a host function, in a program of many", host_functions, 1000},
};

static double run_in_scope(void *user) {
    const workload *work = user;
    bench_check(yoke_scope_begin(context));
    double seconds = work->run(work->count);
    bench_check(yoke_scope_end(context));
    bench_check(yoke_context_trim(context));
    return seconds;
}

static void compare_sizes(workload small) {
    workload large = small;
    large.count *= 10;
    char names[2][32];
    (void)snprintf(names[0], sizeof names[0], "%zu", large.count);
    (void)snprintf(names[1], sizeof names[1], "%zu", small.count);
    bench_compare(small.title, (bench_side){names[0], run_in_scope, &large},
                  (bench_side){names[1], run_in_scope, &small});
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    context = bench_open("backend=mock, mock.devices=2, mock.checks=off");
    if (!context)
        return 0;
    yoke_function function = {sizeof function, "add", "int *y, const int *x", run_add, NULL};
    yoke_program *program;
    bench_check(yoke_program_from_functions(context, &function, 1, &program));
    bench_check(yoke_program_kernel(program, "add", &add));
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        compare_sizes(workloads[i]);
    yoke_context *vulkan = bench_open("backend=spirv");
    if (vulkan)
        compare_sizes(
            (workload){"a build, by the full cache's entries", builds_with_a_full_cache, 200});
    bench_check(yoke_context_close(vulkan));
    bench_check(yoke_context_close(context));
    return 0;
}
