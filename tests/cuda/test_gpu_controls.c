/* Attributes, shared memory, queues, graphs and life beside other users of the driver, on a GPU. */
#include "driver.h"
#include "gpu.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

static const char source[] =
    "__global__ void __launch_bounds__(128) fixed(int *y) {\n"
    "  __shared__ int s[100]; s[threadIdx.x % 100] = *y; __syncthreads(); *y = s[*y]; }\n"
    "__global__ void last(int *y, int n) {\n"
    "  extern __shared__ int d[]; for (int i = 0; i < n; i++) d[i] = i;\n"
    "  __syncthreads(); *y = d[n - 1 - threadIdx.x]; }\n"
    "__global__ void add(int *y, int k) { *y += k; }\n"
    "__global__ void slow(int *y, int k, unsigned long long ns) {\n"
    "  unsigned long long start, now; asm volatile(\"mov.u64 %0, %%globaltimer;\" : "
    "\"=l\"(start));\n"
    "  do asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(now)); while (now - start < ns);\n"
    "  *y += k; }\n"
    "__global__ void say(int k) { printf(\"said %d\\n\", k); }\n";

static yoke_kernel *kernel(const char *name) {
    return kernel_of(cuda_program(source), name);
}

static void every_listed_device_attribute_reads(void **state) {
    (void)state;
    const char *name = NULL;
    size_t count = 0;
    while (yoke_device_attribute_name(gpu, count, &name) == YOKE_OK) {
        (void)of_device(name);
        count++;
    }
    assert_true(count > 120);
    assert_int_equal(of_device("warp_size"), 32);
    int64_t value = 0;
    assert_fails(yoke_device_attribute(gpu, "tomato", &value), YOKE_ERROR_NOT_FOUND, "tomato");
    assert_fails(yoke_device_set_attribute(gpu, "warp_size", 64), YOKE_ERROR_ARGUMENT, "read-only");
}

static void limits_and_preferences_can_be_set(void **state) {
    (void)state;
    static const char *const names[] = {YOKE_CUDA_STACK_BYTES, YOKE_CUDA_HEAP_BYTES,
                                        YOKE_CUDA_PRINTF_BYTES, YOKE_CUDA_CACHE_PREFERENCE};
    static const int64_t values[] = {2048, 32 << 20, 4 << 20, YOKE_CUDA_PREFER_L1};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(yoke_device_set_attribute(gpu, names[i], values[i]));
        assert_int_equal(of_device(names[i]), values[i]);
    }
    assert_ok(yoke_device_set_attribute(gpu, YOKE_CUDA_CACHE_PREFERENCE, YOKE_CUDA_PREFER_NONE));
    assert_ok(yoke_device_set_attribute(gpu, YOKE_CUDA_SHARED_BANK_BYTES, 4));
    assert_int_equal(of_device(YOKE_CUDA_SHARED_BANK_BYTES), 4);
    assert_fails(yoke_device_set_attribute(gpu, YOKE_CUDA_SHARED_BANK_BYTES, 5),
                 YOKE_ERROR_ARGUMENT, "0, 4 or 8");
    assert_fails(yoke_device_set_attribute(gpu, YOKE_CUDA_CACHE_PREFERENCE, 4), YOKE_ERROR_ARGUMENT,
                 "0 to 3");
}

static void kernels_have_attributes_and_an_occupancy(void **state) {
    (void)state;
    yoke_kernel *fixed = kernel("fixed");
    assert_int_equal(of_kernel(fixed, "max_group_items"), 128);
    assert_int_equal(of_kernel(fixed, "local_bytes"), 400);
    assert_in_range(of_kernel(fixed, YOKE_CUDA_REGISTERS), 1, 255);
    assert_int_equal(of_kernel(fixed, YOKE_CUDA_BINARY_VERSION),
                     10 * of_device("compute_capability_major") +
                         of_device("compute_capability_minor"));
    static const char *const names[] = {YOKE_CUDA_CACHE_PREFERENCE, YOKE_CUDA_SHARED_BANK_BYTES,
                                        YOKE_CUDA_SHARED_CARVEOUT};
    static const int64_t values[] = {YOKE_CUDA_PREFER_SHARED, 8, 50};
    for (size_t i = 0; i < 3; i++) {
        assert_ok(yoke_kernel_set_attribute(fixed, NULL, names[i], values[i]));
        assert_int_equal(of_kernel(fixed, names[i]), values[i]);
    }
    uint32_t groups = 0;
    assert_ok(yoke_kernel_occupancy(kernel("add"), NULL, 512, 0, &groups));
    assert_int_equal(groups, of_device("max_threads_per_multiprocessor") / 512);
    assert_ok(yoke_kernel_occupancy(kernel("last"), NULL, 32,
                                    of_device("max_shared_memory_per_block_optin"), &groups));
    assert_int_equal(groups, 1);
}

static void all_dynamic_shared_memory_needs_no_further_call(void **state) {
    (void)state;
    yoke_buffer *y = zeros(1, YOKE_I32);
    yoke_geometry geometry = ONE;
    geometry.shared_bytes = (uint64_t)of_device("max_shared_memory_per_block_optin");
    assert_ok(YOKE_LAUNCH(kernel("last"), geometry, y, geometry.shared_bytes / 4));
    assert_int_equal(int_at(y, 0), geometry.shared_bytes / 4 - 1);
    geometry.shared_bytes++;
    assert_fails(YOKE_LAUNCH(kernel("last"), geometry, y, 1), YOKE_ERROR_ARGUMENT, "last");
    assert_fails(YOKE_LAUNCH(kernel("add"), yoke_with_group(YOKE_SIZE(1, 70000), 1, 1, 1), y, 1),
                 YOKE_ERROR_ARGUMENT, "70000 groups in y");
}

static void queues_have_priorities_and_timed_events(void **state) {
    (void)state;
    enum { KERNEL_NS = 1200000000 }; /* long enough for the fences to take a new anchor */
    yoke_queue *urgent = NULL;
    yoke_event *start = NULL;
    yoke_event *end = NULL;
    yoke_buffer *y = zeros(1, YOKE_I32);
    yoke_kernel *slow = kernel("slow");
    assert_ok(yoke_queue_create(ctx, NULL, 100, &urgent));
    assert_ok(yoke_queue_record(urgent, YOKE_EVENT_TIMED, &start));
    assert_ok(YOKE_LAUNCH_ON(urgent, slow, ONE, y, 1, KERNEL_NS));
    assert_ok(yoke_queue_record(urgent, YOKE_EVENT_TIMED, &end));
    assert_ok(YOKE_LAUNCH(kernel("add"), ONE, y, 10));
    assert_int_equal(yoke_event_wait(end, 1000), YOKE_ERROR_TIMEOUT);
    double seconds = 0;
    assert_ok(yoke_event_elapsed(start, end, &seconds));
    assert_true(seconds > 0.99e-9 * KERNEL_NS && seconds < 1000);
    assert_int_equal(int_at(y, 0), 11);
}

static void a_graph_replays_natively_with_new_scalars(void **state) {
    (void)state;
    yoke_buffer *y = zeros(1, YOKE_I32);
    yoke_kernel *add = kernel("add");
    yoke_graph *graph = NULL;
    uint64_t before = stats_of(ctx).batched_launches;
    assert_ok(yoke_record_begin(ctx, &graph));
    for (int i = 0; i < 10; i++)
        assert_ok(YOKE_LAUNCH(add, ONE, y, 1));
    assert_ok(yoke_record_end(graph));
    assert_ok(yoke_graph_replay(graph, 100));
    yoke_arg k = YOKE_NAMED("k", 1000);
    assert_ok(yoke_graph_set(graph, 3, &k));
    assert_ok(yoke_graph_replay(graph, 100));
    assert_int_equal(int_at(y, 0), 100 * 10 + 100 * 1009);
    assert_true(stats_of(ctx).batched_launches > before);
}

static void printf_is_out_when_a_wait_returns(void **state) {
    (void)state;
    yoke_kernel *say = kernel("say");
    char text[32] = "";
    int file = open("said.txt", O_RDWR | O_CREAT | O_TRUNC, 0600);
    int saved = dup(STDOUT_FILENO);
    assert_true(fflush(stdout) == 0 && dup2(file, STDOUT_FILENO) >= 0);
    yoke_status launched = YOKE_LAUNCH(say, ONE, 7);
    yoke_status finished = yoke_context_finish(ctx);
    assert_true(fflush(stdout) == 0 && dup2(saved, STDOUT_FILENO) >= 0);
    assert_true(launched == YOKE_OK && finished == YOKE_OK);
    assert_true(pread(file, text, sizeof text - 1, 0) >= 0);
    assert_string_equal(text, "said 7\n");
    assert_true(close(file) == 0 && close(saved) == 0);
}

static CUcontext current_context(void) {
    CUcontext current = NULL;
    assert_int_equal(cu.CtxGetCurrent(&current), CUDA_SUCCESS);
    return current;
}

static CUcontext primary_context(void) {
    const void *table = NULL;
    void *native = NULL;
    assert_ok(yoke_device_extension(gpu, YOKE_CUDA_EXTENSION, &table, &native));
    const yoke_cuda_extension *extension = table;
    CUcontext primary = NULL;
    assert_int_equal(cu.DevicePrimaryCtxRetain(&primary, extension->device(native)), CUDA_SUCCESS);
    assert_int_equal(cu.DevicePrimaryCtxRelease(extension->device(native)), CUDA_SUCCESS);
    assert_ptr_equal(extension->context(native), primary);
    return primary;
}

static void the_callers_current_context_is_left_as_it_was(void **state) {
    (void)state;
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
    CUresult (*destroy)(CUcontext) = NULL;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    *(void **)&create = dlsym(library, "cuCtxCreate_v2");
    *(void **)&destroy = dlsym(library, "cuCtxDestroy_v2");
    CUcontext contexts[3] = {NULL, primary_context(), NULL};
    assert_int_equal(create(&contexts[0], 0, 0), CUDA_SUCCESS);
    yoke_buffer *y = zeros(1, YOKE_I32);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(cu.CtxSetCurrent(contexts[i]), CUDA_SUCCESS);
        assert_ok(YOKE_LAUNCH(kernel("add"), ONE, y, 1));
        assert_int_equal(int_at(y, 0), i + 1);
        assert_ptr_equal(current_context(), contexts[i]);
    }
    assert_int_equal(destroy(contexts[0]), CUDA_SUCCESS);
}

static void lent_memory_is_ordered_with_the_borrowers_stream(void **state) {
    (void)state;
    CUstream stream = NULL;
    yoke_loan *loan = NULL;
    void *pointer = NULL;
    int32_t seen = 0;
    yoke_buffer *y = zeros(1, YOKE_I32);
    assert_int_equal(cu.CtxSetCurrent(primary_context()), CUDA_SUCCESS);
    assert_int_equal(cu.StreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0), CUDA_SUCCESS);
    assert_ok(YOKE_LAUNCH(kernel("slow"), ONE, y, 5, 50000000));
    assert_ok(yoke_buffer_lend(y, gpu, (intptr_t)stream, &pointer, &loan));
    assert_int_equal(cu.MemcpyDtoHAsync(&seen, (uintptr_t)pointer, 4, stream), CUDA_SUCCESS);
    assert_int_equal(cu.StreamSynchronize(stream), CUDA_SUCCESS);
    assert_int_equal(seen, 5);
    assert_ok(yoke_loan_return(loan));
    assert_int_equal(cu.StreamDestroy(stream), CUDA_SUCCESS);
    assert_int_equal(cu.CtxSetCurrent(NULL), CUDA_SUCCESS);
}

static void a_native_pointer_is_wrapped_and_a_host_pointer_refused(void **state) {
    (void)state;
    CUdeviceptr address = 0;
    yoke_buffer *y = NULL;
    int32_t on_host = 0;
    assert_int_equal(cu.CtxSetCurrent(primary_context()), CUDA_SUCCESS);
    assert_int_equal(cu.MemAlloc(&address, 4), CUDA_SUCCESS);
    assert_int_equal(cu.MemsetD32Async(address, 30, 1, NULL), CUDA_SUCCESS);
    assert_ok(yoke_buffer_wrap_native(gpu, as_pointer(address), 1, YOKE_I32, &y));
    assert_ok(YOKE_LAUNCH(kernel("add"), ONE, y, 3));
    assert_int_equal(int_at(y, 0), 33);
    assert_ok(yoke_buffer_close(y));
    assert_int_equal(cu.MemFree(address), CUDA_SUCCESS);
    assert_int_equal(cu.CtxSetCurrent(NULL), CUDA_SUCCESS);
    assert_fails(yoke_buffer_wrap_native(gpu, &on_host, 1, YOKE_I32, &y), YOKE_ERROR_ARGUMENT,
                 "not memory that CUDA allocated");
}

int main(void) {
    require_device("backend=cuda");
    if (driver_start())
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        gpu_test(every_listed_device_attribute_reads),
        gpu_test(limits_and_preferences_can_be_set),
        gpu_test(kernels_have_attributes_and_an_occupancy),
        gpu_test(all_dynamic_shared_memory_needs_no_further_call),
        gpu_test(queues_have_priorities_and_timed_events),
        gpu_test(a_graph_replays_natively_with_new_scalars),
        gpu_test(printf_is_out_when_a_wait_returns),
        gpu_test(the_callers_current_context_is_left_as_it_was),
        gpu_test(lent_memory_is_ordered_with_the_borrowers_stream),
        gpu_test(a_native_pointer_is_wrapped_and_a_host_pointer_refused),
    };
    return cmocka_run_group_tests(tests, open_gpu, close_gpu);
}
