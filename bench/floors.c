/* The loops of real_loops.py in C, each beside the best that CUDA's Driver API does: a time loop
 * whose time changes, a number read back after two launches, a call on plain arrays, a launch on
 * another library's memory, and a column of a grid. */
#include "raw_cuda.h"

#include <string.h>

enum { CELLS = 4096, BYTES = CELLS * sizeof(float), GROUP = 256, STEPS = 2000, NODES = 100 };

static const char source[] =
    "extern \"C\" __global__ void step(float *v, const float *u, float t) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    v[i] = u[i] + t;\n"
    "}\n";

static yoke_context *context;
static yoke_kernel *step;
static CUfunction raw_step;
static yoke_buffer *u, *v, *grid;
static CUdeviceptr raw_u, raw_v, raw_grid;
static float *pinned, in[CELLS], out[CELLS];

static void launch(yoke_arg to, yoke_arg from, float t) {
    bench_check(YOKE_LAUNCH(step, yoke_with_group(YOKE_SIZE(CELLS), GROUP, 1, 1), to, from, t));
}

static void raw_launch(CUdeviceptr to, CUdeviceptr from, float t) {
    void *params[] = {&to, &from, &t};
    raw_check(
        cu.LaunchKernel(raw_step, CELLS / GROUP, 1, 1, GROUP, 1, 1, 0, raw_stream, params, NULL));
}

/* Each of these takes STEPS steps, and returns the last one's result: STEPS - 1, added to zero. */

static float changing_time(void) {
    bench_check(yoke_compute_begin(context, NULL));
    for (int t = 0; t < STEPS; t++)
        launch(YOKE_ARG(v), YOKE_ARG(u), (float)t);
    bench_check(yoke_compute_end(context));
    bench_check(yoke_buffer_read(v, 0, 1, out));
    return out[0];
}

static float raw_changing_time(void) {
    static CUgraph graph;
    static CUgraphExec executable;
    static CUgraphNode nodes[NODES];
    float time = 0;
    void *params[] = {&raw_v, &raw_u, &time};
    kernel_node_params node = {raw_step, {CELLS / GROUP, 1, 1}, {GROUP, 1, 1}, .params = params};
    if (!graph) {
        raw_check(cu.GraphCreate(&graph, 0));
        for (size_t i = 0; i < NODES; i++)
            raw_check(
                cu.GraphAddKernelNode(&nodes[i], graph, i ? &nodes[i - 1] : NULL, i > 0, &node));
        raw_check(cu.GraphInstantiateWithFlags(&executable, graph, 0));
    }
    for (int t = 0; t < STEPS; t++) {
        time = (float)t;
        raw_check(cu.GraphExecKernelNodeSetParams(executable, nodes[t % NODES], &node));
        if (t % NODES == NODES - 1)
            raw_check(cu.GraphLaunch(executable, raw_stream));
    }
    raw_download(pinned, raw_v, sizeof *pinned);
    return pinned[0];
}

static float read_back(void) {
    for (int t = 0; t < STEPS; t++) {
        launch(YOKE_ARG(v), YOKE_ARG(u), 0);
        launch(YOKE_ARG(v), YOKE_ARG(u), (float)t);
        bench_check(yoke_buffer_read(v, 0, 1, out));
    }
    return out[0];
}

static float raw_read_back(void) {
    for (int t = 0; t < STEPS; t++) {
        raw_launch(raw_v, raw_u, 0);
        raw_launch(raw_v, raw_u, (float)t);
        raw_download(pinned, raw_v, sizeof *pinned);
    }
    return pinned[0];
}

static float plain_arrays(void) {
    for (int t = 0; t < STEPS; t++)
        launch(YOKE_ARRAY(out, CELLS, YOKE_F32), YOKE_ARRAY(in, CELLS, YOKE_F32), (float)t);
    return out[0];
}

static float raw_plain_arrays(void) {
    for (int t = 0; t < STEPS; t++) {
        raw_check(cu.MemcpyHtoDAsync(raw_v, memcpy(pinned, out, BYTES), BYTES, raw_stream));
        raw_check(cu.MemcpyHtoDAsync(raw_u, memcpy(pinned + CELLS, in, BYTES), BYTES, raw_stream));
        raw_launch(raw_v, raw_u, (float)t);
        raw_download(pinned, raw_v, BYTES);
        memcpy(out, pinned, BYTES);
    }
    return out[0];
}

static float native_memory(void) {
    for (int t = 0; t < STEPS; t++)
        launch(YOKE_NATIVE(as_pointer(raw_v), CELLS, YOKE_F32),
               YOKE_NATIVE(as_pointer(raw_u), CELLS, YOKE_F32), (float)t);
    raw_enter();
    raw_download(pinned, raw_v, sizeof *pinned);
    raw_leave();
    return pinned[0];
}

static float raw_native_memory(void) {
    for (int t = 0; t < STEPS; t++) {
        raw_launch(raw_v, raw_u, (float)t);
        raw_wait();
    }
    raw_download(pinned, raw_v, sizeof *pinned);
    return pinned[0];
}

/* The launch writes the grid's first row. */
static float column(void) {
    yoke_block block = {sizeof block, .start = 5, .axes = 1, .shape = {CELLS}, .strides = {CELLS}};
    for (int t = 0; t < STEPS; t++) {
        launch(YOKE_ARG(grid), YOKE_ARG(u), (float)t);
        bench_check(yoke_buffer_read_block(grid, &block, out));
    }
    return out[0];
}

/* As many bytes, but side by side. */
static float raw_column(void) {
    for (int t = 0; t < STEPS; t++) {
        raw_launch(raw_grid, raw_u, (float)t);
        raw_download(pinned, raw_grid, BYTES);
        memcpy(out, pinned, BYTES);
    }
    return out[0];
}

typedef struct loop {
    const char *title;
    float (*in_yoke)(void), (*raw)(void);
} loop;

static double time_steps(float (*steps)(void)) {
    double start = bench_now();
    bench_expect(steps() == STEPS - 1, "the last step's result is wrong");
    return (bench_now() - start) / STEPS;
}

static double time_yoke(void *user) {
    return time_steps(((const loop *)user)->in_yoke);
}

static double time_raw(void *user) {
    raw_enter();
    double seconds = time_steps(((const loop *)user)->raw);
    raw_leave();
    return seconds;
}

int main(int argc, char **argv) {
    static loop loops[] = {{"a step whose time changes", changing_time, raw_changing_time},
                           {"two launches and a number read", read_back, raw_read_back},
                           {"a call on plain 16 KiB arrays", plain_arrays, raw_plain_arrays},
                           {"native memory, waited for", native_memory, raw_native_memory},
                           {"a launch and a column read", column, raw_column}};
    bench_start(argc, argv);
    context = raw_open();
    step = bench_kernel(context, "cuda", source, "step");
    raw_step = raw_function(step);
    bench_check(yoke_buffer_new(context, CELLS, YOKE_F32, &u));
    bench_check(yoke_buffer_new(context, CELLS, YOKE_F32, &v));
    bench_check(yoke_buffer_new(context, (size_t)CELLS * CELLS, YOKE_F32, &grid));
    raw_u = raw_alloc(BYTES);
    raw_v = raw_alloc(BYTES);
    raw_grid = raw_alloc(BYTES);
    raw_enter();
    raw_check(cu.MemHostAlloc((void **)&pinned, (size_t)2 * BYTES, 0));
    raw_upload(raw_u, in, BYTES);
    raw_leave();
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        bench_compare(loops[i].title, (bench_side){"yoke", time_yoke, &loops[i]},
                      (bench_side){"driver", time_raw, &loops[i]});
    bench_check(yoke_context_close(context));
    return 0;
}
