/* On an OpenCL CPU device: launch cost and the heat example's loop, against hand-written OpenCL. */
#define CL_TARGET_OPENCL_VERSION 120
#include "harness.h"

#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 700, HEIGHT = 500, CELLS = WIDTH * HEIGHT, STEPS = 200, MAX_PLATFORMS = 16 };
static const float RATE = 0.2F;

static yoke_context *context;
static yoke_kernel *heat;
static yoke_buffer *plates[2];
static struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel count, heat;
    cl_mem total, plates[2];
} raw;
static float initial[CELLS], found[CELLS], answer[2][CELLS];

static void check(cl_int error) {
    bench_expect(error == CL_SUCCESS, "a call of OpenCL");
}

/* The device that yoke chose. */
static void raw_open(void) {
    yoke_device_info info = bench_device(context);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    char name[256] = "";
    check(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !strstr(name, info.name); i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &raw.device, NULL) == CL_SUCCESS)
            check(clGetDeviceInfo(raw.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    bench_expect(strstr(name, info.name) != NULL, "yoke's device is not among OpenCL's");
    cl_int error = CL_SUCCESS;
    raw.context = clCreateContext(NULL, 1, &raw.device, NULL, NULL, &error);
    check(error);
    raw.queue = clCreateCommandQueue(raw.context, raw.device, 0, &error);
    check(error);
}

static cl_kernel raw_kernel(const char *text, const char *name) {
    cl_int error = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(raw.context, 1, &text, NULL, &error);
    check(error);
    check(clBuildProgram(program, 1, &raw.device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &error);
    check(error);
    return kernel;
}

static cl_mem raw_buffer(size_t bytes) {
    cl_int error = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(raw.context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    check(error);
    return buffer;
}

/* As a hand-written loop would, it sets the arguments once. */
static double raw_launches(void *unused) {
    (void)unused;
    const size_t one = 1;
    cl_int total = 0;
    cl_int step = 1;
    check(clEnqueueWriteBuffer(raw.queue, raw.total, CL_TRUE, 0, 4, &total, 0, NULL, NULL));
    double start = bench_now();
    check(clSetKernelArg(raw.count, 0, sizeof raw.total, &raw.total));
    check(clSetKernelArg(raw.count, 1, sizeof step, &step));
    for (int i = 0; i < BENCH_LAUNCHES; i++)
        check(clEnqueueNDRangeKernel(raw.queue, raw.count, 1, NULL, &one, &one, 0, NULL, NULL));
    check(clFinish(raw.queue));
    double seconds = bench_now() - start;
    check(clEnqueueReadBuffer(raw.queue, raw.total, CL_TRUE, 0, 4, &total, 0, NULL, NULL));
    bench_expect(total == BENCH_LAUNCHES, "the raw launches were miscounted");
    return seconds / BENCH_LAUNCHES;
}

static double checked(double seconds) {
    for (int i = 0; i < CELLS; i++)
        bench_expect(fabsf(found[i] - answer[0][i]) < 1e-3F, "the heat is wrong");
    return seconds;
}

static double yoke_heat(void *unused) {
    (void)unused;
    double start = bench_now();
    bench_check(yoke_buffer_write(plates[0], 0, CELLS, initial));
    for (int i = 0; i < STEPS; i++)
        bench_check(YOKE_LAUNCH(heat, YOKE_SIZE(WIDTH, HEIGHT), plates[i % 2], plates[1 - i % 2],
                                WIDTH, HEIGHT, RATE));
    bench_check(yoke_buffer_read(plates[0], 0, CELLS, found));
    return checked(bench_now() - start);
}

static double raw_heat(void *unused) {
    (void)unused;
    const size_t size[] = {WIDTH, HEIGHT};
    const cl_int width = WIDTH;
    const cl_int height = HEIGHT;
    double start = bench_now();
    check(clEnqueueWriteBuffer(raw.queue, raw.plates[0], CL_FALSE, 0, sizeof initial, initial, 0,
                               NULL, NULL));
    check(clSetKernelArg(raw.heat, 2, sizeof width, &width));
    check(clSetKernelArg(raw.heat, 3, sizeof height, &height));
    check(clSetKernelArg(raw.heat, 4, sizeof RATE, &RATE));
    for (int i = 0; i < STEPS; i++) {
        check(clSetKernelArg(raw.heat, 0, sizeof(cl_mem), &raw.plates[i % 2]));
        check(clSetKernelArg(raw.heat, 1, sizeof(cl_mem), &raw.plates[1 - i % 2]));
        check(clEnqueueNDRangeKernel(raw.queue, raw.heat, 2, NULL, size, NULL, 0, NULL, NULL));
    }
    check(clEnqueueReadBuffer(raw.queue, raw.plates[0], CL_TRUE, 0, sizeof found, found, 0, NULL,
                              NULL));
    return checked(bench_now() - start);
}

static void solve(void) {
    for (int y = 200; y < 300; y++)
        for (int x = 300; x < 400; x++)
            answer[0][y * WIDTH + x] = initial[y * WIDTH + x] = 100;
    for (int step = 0; step < STEPS; step++) {
        const float *u = answer[step % 2];
        for (int y = 1; y < HEIGHT - 1; y++)
            for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++)
                answer[1 - step % 2][i] =
                    u[i] + RATE * (u[i - 1] + u[i + 1] + u[i - WIDTH] + u[i + WIDTH] - 4 * u[i]);
    }
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    context = bench_open("backend=opencl, device=cpu");
    if (!context)
        return 0;
    raw_open();
    raw.count = raw_kernel(bench_counter_source("opencl"), "count");
    raw.total = raw_buffer(sizeof(cl_int));
    bench_counter counter = bench_counter_make(context, "opencl");
    bench_compare("launch, OpenCL C on opencl", (bench_side){"yoke", bench_counter_run, &counter},
                  (bench_side){"raw OpenCL", raw_launches, NULL});

    static const char source[] = "#include \"" EXAMPLES "/heat.cl\"\n";
    heat = bench_kernel(context, "opencl", source, "heat");
    raw.heat = raw_kernel(source, "heat");
    for (int i = 0; i < 2; i++) {
        bench_check(yoke_buffer_new(context, CELLS, YOKE_F32, &plates[i]));
        raw.plates[i] = raw_buffer(sizeof initial);
    }
    solve();
    bench_compare("heat, 200 steps of 700 x 500", (bench_side){"yoke", yoke_heat, NULL},
                  (bench_side){"raw OpenCL", raw_heat, NULL});
    bench_check(yoke_context_close(context));
    return 0;
}
