/* OpenCL's own handles, with Debian's CLBlast as the other library where it is installed. */
#include "shared.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <yoke/array.h>
#include <yoke/opencl.h>
#ifdef HAVE_CLBLAST
#include <clblast_c.h>
#endif

#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

typedef struct handles {
    yoke_device *device;
    cl_device_id id;
    cl_context context;
} handles;

static handles handles_of(yoke_context *context) {
    handles found = {0};
    const void *table = NULL;
    void *native = NULL;
    assert_ok(yoke_context_device(context, NULL, &found.device));
    assert_ok(yoke_device_extension(found.device, YOKE_OPENCL_EXTENSION, &table, &native));
    const yoke_opencl_extension *extension = table;
    found.id = extension->device(native);
    found.context = extension->context(native);
    return found;
}

static cl_command_queue native_of(yoke_queue *queue) {
    intptr_t stream = 0;
    assert_ok(yoke_queue_native(queue, &stream));
    return (cl_command_queue)stream; /* NOLINT(performance-no-int-to-ptr) */
}

static yoke_queue *new_queue(yoke_context *context) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(context, NULL, 0, &queue));
    return queue;
}

static yoke_buffer *floats(yoke_context *context, size_t count) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_new(context, count, YOKE_F32, &buffer));
    return buffer;
}

static yoke_buffer *view_of(yoke_buffer *parent, size_t start, size_t count) {
    yoke_buffer *view = NULL;
    assert_ok(yoke_buffer_view(parent, start, count, &view));
    return view;
}

static float value_at(yoke_buffer *buffer, size_t index) {
    float value = 0;
    assert_ok(yoke_buffer_read(buffer, index, 1, &value));
    return value;
}

/* Adds i % period to x[i], after `delay` steps that the compiler cannot drop. */
static yoke_kernel *ramp_kernel(yoke_context *context) {
    static const char text[] =
        "kernel void ramp(global float *x, uint period, uint delay) {\n"
        "    uint i = get_global_id(0), noise = 1;\n"
        "    for (uint n = 0; n < delay; n++) noise = noise * noise * 5 + 2;\n"
        "    x[i] += noise ? i % period : -1;\n"
        "}";
    return kernel_of(program_of(context, text, NULL), "ramp");
}

enum { SLOW = 30000000 };

static void clblast_multiplies_yoke_s_buffers_with_no_copy(void **state) {
#ifdef HAVE_CLBLAST
    enum { N = 48, ALL = N * N };
    yoke_device *device = handles_of(*state).device;
    yoke_kernel *ramp = ramp_kernel(*state);
    cl_command_queue queue = native_of(new_queue(*state));
    yoke_buffer *buffers[3];
    void *memory[3];
    yoke_loan *loans[3];
    for (int i = 0; i < 3; i++) {
        buffers[i] = floats(*state, i ? N : ALL);
        assert_ok(YOKE_LAUNCH(ramp, YOKE_SIZE(i ? N : ALL), buffers[i], 7 - i, 0));
        assert_ok(yoke_buffer_lend(buffers[i], device, (intptr_t)queue, &memory[i], &loans[i]));
    }
    assert_int_equal(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, N, N, 1, memory[0], 0,
                                  N, memory[1], 0, 1, 2, memory[2], 0, 1, &queue, NULL),
                     CLBlastSuccess);
    for (int i = 0; i < 3; i++)
        assert_ok(yoke_loan_return(loans[i]));
    assert_ok(YOKE_LAUNCH(ramp, YOKE_SIZE(N), buffers[2], 2, 0));
    assert_ok(yoke_context_finish(*state));
    assert_int_equal(stats_of(*state).uploads + stats_of(*state).downloads, 0);
    assert_int_equal(stats_of(*state).device_copies, 0);
    for (int row = 0; row < N; row++) {
        int expected = 2 * (row % 5) + row % 2;
        for (int k = 0; k < N; k++)
            expected += (row * N + k) % 7 * (k % 6);
        assert_true(value_at(buffers[2], (size_t)row) == (float)expected);
    }
#else
    (void)state;
    print_message("skipped: CLBlast is missing: install libclblast-dev\n");
    skip();
#endif
}

static void a_view_is_lent_as_a_sub_buffer_after_yoke_s_work(void **state) {
    yoke_device *device = handles_of(*state).device;
    cl_command_queue queue = native_of(new_queue(*state));
    yoke_buffer *whole = floats(*state, 4096), *view = view_of(whole, 1024, 8);
    assert_ok(YOKE_LAUNCH(ramp_kernel(*state), YOKE_SIZE(2), view, 9, SLOW));
    void *memory = NULL;
    yoke_loan *loan = NULL;
    assert_fails(yoke_buffer_lend(view_of(whole, 1, 8), device, 0, &memory, &loan),
                 YOKE_ERROR_UNSUPPORTED, "lend the whole buffer");
    assert_ok(yoke_buffer_lend(view, device, (intptr_t)queue, &memory, &loan));
    assert_cl(clEnqueueCopyBuffer(queue, memory, memory, 4, 28, 4, 0, NULL, NULL));
    assert_true(value_at(whole, 1031) == 1);
    assert_ok(yoke_loan_return(loan));
}

static void another_library_s_buffer_and_queue_are_wrapped(void **state) {
    handles ours = handles_of(*state);
    cl_command_queue theirs = clCreateCommandQueue(ours.context, ours.id, 0, NULL);
    cl_mem parent = clCreateBuffer(ours.context, CL_MEM_READ_WRITE, 16384, NULL, NULL);
    cl_mem memory = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){4096, 8192}, NULL);
    yoke_queue *queue = NULL;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_queue_wrap_native(ours.device, (intptr_t)theirs, &queue));
    assert_ok(yoke_buffer_wrap_native(ours.device, memory, 2048, YOKE_F32, &buffer));
    float found[2] = {10};
    assert_cl(clEnqueueFillBuffer(theirs, memory, found, sizeof *found, 0, 8192, 0, NULL, NULL));
    assert_ok(YOKE_LAUNCH(ramp_kernel(*state), YOKE_SIZE(2), view_of(buffer, 1024, 2), 9, SLOW));
    assert_cl(
        clEnqueueReadBuffer(theirs, memory, CL_TRUE, 4096, sizeof found, found, 0, NULL, NULL));
    assert_memory_equal(found, ((float[]){10, 11}), sizeof found);
    assert_ok(yoke_buffer_close(buffer));
    assert_ok(yoke_queue_close(queue));
    assert_cl(clFinish(theirs));
    assert_cl(clReleaseMemObject(memory));
    assert_cl(clReleaseMemObject(parent));
    assert_cl(clReleaseCommandQueue(theirs));
}

static void handles_that_do_not_fit_are_refused(void **state) {
    handles ours = handles_of(*state);
    cl_context other = clCreateContext(NULL, 1, &ours.id, NULL, NULL, NULL);
    cl_command_queue far_queue = clCreateCommandQueue(other, ours.id, 0, NULL);
    cl_mem far = clCreateBuffer(other, CL_MEM_READ_WRITE, 64, NULL, NULL);
    cl_mem small = clCreateBuffer(ours.context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    yoke_buffer *buffer = NULL;
    yoke_queue *queue = NULL;
    assert_fails(yoke_buffer_wrap_native(ours.device, far, 16, YOKE_F32, &buffer),
                 YOKE_ERROR_ARGUMENT, "another OpenCL context");
    assert_fails(yoke_buffer_wrap_native(ours.device, small, 17, YOKE_F32, &buffer),
                 YOKE_ERROR_ARGUMENT, "has 64 bytes; expected at least 68");
    assert_fails(yoke_queue_wrap_native(ours.device, (intptr_t)far_queue, &queue),
                 YOKE_ERROR_ARGUMENT, "another OpenCL context");
    assert_fails(yoke_queue_wrap_native(ours.device, 0, &queue), YOKE_ERROR_ARGUMENT,
                 "no default stream");
    assert_cl(clReleaseMemObject(small) | clReleaseMemObject(far) |
              clReleaseCommandQueue(far_queue) | clReleaseContext(other));
}

static void skip_unless_memory_takes_turns(yoke_context *context) {
    yoke_device_info info = device_info_of(context);
    if (info.flags & YOKE_DEVICE_SHARES_HOST_MEMORY || strstr(info.vendor, "NVIDIA")) {
        print_message("skipped: this driver's sub-buffers are plain offsets\n");
        skip();
    }
}

/* Launches `ramp` on a view, on a queue of its own, which waits for the event that it returns. */
static cl_event hold_a_launch(yoke_context *context, yoke_kernel *ramp, yoke_buffer *view) {
    assert_ok(yoke_context_finish(context));
    yoke_queue *slow = new_queue(context);
    cl_event gate = clCreateUserEvent(handles_of(context).context, NULL);
    assert_cl(clEnqueueBarrierWithWaitList(native_of(slow), 1, &gate, NULL));
    assert_ok(YOKE_LAUNCH_ON(slow, ramp, YOKE_SIZE(2), view, 9, 0));
    return gate;
}

/* Opens the gate afterwards. */
static void assert_waits_for(yoke_queue *queue, cl_event gate) {
    yoke_event *done = NULL;
    assert_ok(yoke_queue_record(queue, 0, &done));
    yoke_status early = yoke_event_wait(done, 300000000);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clReleaseEvent(gate));
    assert_int_equal(early, YOKE_ERROR_TIMEOUT);
}

/* The fill uses the whole buffer, on other bytes than the kernel's sub-buffer has. */
static void a_buffer_and_its_sub_buffer_take_turns(void **state) {
    skip_unless_memory_takes_turns(*state);
    yoke_queue *quick = new_queue(*state);
    yoke_kernel *ramp = ramp_kernel(*state);
    yoke_buffer *whole = floats(*state, 4096);
    assert_ok(YOKE_LAUNCH(ramp, YOKE_SIZE(4096), whole, 1, 0));
    cl_event gate = hold_a_launch(*state, ramp, view_of(whole, 2048, 2));
    assert_ok(yoke_buffer_fill(view_of(whole, 0, 16), &(float){5}, quick));
    assert_waits_for(quick, gate);
    assert_true(value_at(whole, 15) == 5 && value_at(whole, 2049) == 1);
}

/* So does CLBlast, which gets whole buffers and offsets. The first product builds its kernel. */
static void a_product_takes_turns_with_a_sub_buffer(void **state) {
    enum { N = 128, COUNT = N * N };
    skip_unless_memory_takes_turns(*state);
#ifndef HAVE_CLBLAST
    print_message("skipped: CLBlast is missing: install libclblast-dev\n");
    skip();
#endif
    yoke_context *context = open_context(OPENCL ", opencl.clblast=on");
    yoke_kernel *ramp = ramp_kernel(context);
    yoke_buffer *whole = floats(context, COUNT + 2);
    yoke_array *matrix = NULL, *product = NULL;
    yoke_queue *queue = NULL;
    assert_ok(yoke_device_queue(handles_of(context).device, &queue));
    assert_ok(yoke_buffer_fill(whole, &(float){1}, NULL));
    assert_ok(yoke_array_from_buffer(NULL, view_of(whole, 0, COUNT), 0, (int64_t[]){N, N}, NULL, 2,
                                     &matrix));
    assert_ok(yoke_array_matmul(matrix, matrix, &product));
    cl_event gate = hold_a_launch(context, ramp, view_of(whole, COUNT, 2));
    assert_ok(yoke_array_matmul(matrix, matrix, &product));
    assert_waits_for(queue, gate);
    static float found[COUNT];
    assert_ok(yoke_array_read(product, found));
    assert_true(found[COUNT - 1] == N && value_at(whole, COUNT + 1) == 2);
    assert_ok(yoke_context_close(context));
}

int main(void) {
    require_device(OPENCL);
    const struct CMUnitTest tests[] = {
        opencl_test(clblast_multiplies_yoke_s_buffers_with_no_copy),
        opencl_test(a_view_is_lent_as_a_sub_buffer_after_yoke_s_work),
        opencl_test(another_library_s_buffer_and_queue_are_wrapped),
        opencl_test(handles_that_do_not_fit_are_refused),
        opencl_test(a_buffer_and_its_sub_buffer_take_turns),
        opencl_test(a_product_takes_turns_with_a_sub_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
