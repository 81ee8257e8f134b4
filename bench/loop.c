/* Loops of small launches on the GPU: replayed, in a compute bracket, and plain. */
#include "raw_cuda.h"

#include <math.h>
#include <string.h>

enum { CELLS = 16384, GROUP = 256, STEPS = 10000, NODES = 100 };

static const char source[] =
    "__global__ void step(const float *u, float *v, int n, float rate) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    v[i] = i == 0 || i == n - 1 ? u[i] : u[i] + rate * (u[i - 1] + u[i + 1] - 2 * u[i]);\n"
    "}\n";

static yoke_context *context;
static yoke_kernel *step;
static yoke_buffer *buffers[2];
static CUdeviceptr raw_buffers[2];
static float initial[CELLS], answers[2][CELLS]; /* with a fixed and with a varying rate */

typedef struct loop {
    bool varies; /* the rate is new at each step */
    bool bracketed;
    yoke_graph *graph;
    CUgraphExec raw_graph;
} loop;

static float rate_at(const loop *l, int i) {
    return l->varies ? 0.1F + 1e-5F * (float)i : 0.2F;
}

static void solve(const loop *l) {
    static float u[2][CELLS];
    memcpy(u[0], initial, sizeof initial);
    memcpy(u[1], initial, sizeof initial);
    for (int i = 0; i < STEPS; i++) {
        const float *old = u[i % 2];
        for (int x = 1; x < CELLS - 1; x++)
            u[1 - i % 2][x] = old[x] + rate_at(l, i) * (old[x - 1] + old[x + 1] - 2 * old[x]);
    }
    memcpy(answers[l->varies], u[0], sizeof initial);
}

static void check_answer(const loop *l, const float *found) {
    for (int x = 0; x < CELLS; x++)
        bench_expect(fabsf(found[x] - answers[l->varies][x]) < 1e-5F, "the stencil is wrong");
}

static void launch_steps(const loop *l, int count) {
    for (int i = 0; i < count; i++)
        bench_check(YOKE_LAUNCH(step, yoke_with_group(YOKE_SIZE(CELLS), GROUP, 1, 1),
                                buffers[i % 2], buffers[1 - i % 2], CELLS, rate_at(l, i)));
}

static double with_yoke(void *user) {
    static float found[CELLS];
    const loop *l = user;
    bench_check(yoke_buffer_write(buffers[0], 0, CELLS, initial));
    bench_check(yoke_buffer_prefetch(buffers[0], NULL));
    double start = bench_now();
    if (l->bracketed)
        bench_check(yoke_compute_begin(context, NULL));
    if (l->graph)
        bench_check(yoke_graph_replay(l->graph, STEPS / 2));
    else
        launch_steps(l, STEPS);
    bench_check(l->bracketed ? yoke_compute_end(context) : yoke_context_finish(context));
    double seconds = bench_now() - start;
    bench_check(yoke_buffer_read(buffers[0], 0, CELLS, found));
    check_answer(l, found);
    return seconds / STEPS;
}

static double with_driver(void *user) {
    static float found[CELLS];
    const loop *l = user;
    CUfunction function = raw_function(step);
    int cells = CELLS;
    float rate = rate_at(l, 0);
    raw_enter();
    raw_upload(raw_buffers[0], initial, sizeof initial);
    double start = bench_now();
    for (int i = 0; i < STEPS; i += l->raw_graph ? NODES : 1) {
        void *params[] = {&raw_buffers[i % 2], &raw_buffers[1 - i % 2], &cells, &rate};
        raw_check(l->raw_graph ? cu.GraphLaunch(l->raw_graph, raw_stream)
                               : cu.LaunchKernel(function, CELLS / GROUP, 1, 1, GROUP, 1, 1, 0,
                                                 raw_stream, params, NULL));
    }
    raw_wait();
    double seconds = bench_now() - start;
    raw_download(found, raw_buffers[0], sizeof found);
    raw_leave();
    check_answer(l, found);
    return seconds / STEPS;
}

static CUgraphExec build_by_hand(const loop *l) {
    CUgraph graph = NULL;
    CUgraphNode last = NULL;
    CUgraphExec executable = NULL;
    int cells = CELLS;
    float rate = rate_at(l, 0);
    kernel_node_params node = {
        .function = raw_function(step), .grid = {CELLS / GROUP, 1, 1}, .block = {GROUP, 1, 1}};
    raw_enter();
    raw_check(cu.GraphCreate(&graph, 0));
    for (int i = 0; i < NODES; i++) {
        void *params[] = {&raw_buffers[i % 2], &raw_buffers[1 - i % 2], &cells, &rate};
        CUgraphNode before = last;
        node.params = params;
        raw_check(cu.GraphAddKernelNode(&last, graph, i > 0 ? &before : NULL, i > 0, &node));
    }
    raw_check(cu.GraphInstantiateWithFlags(&executable, graph, 0));
    raw_check(cu.GraphDestroy(graph));
    raw_leave();
    return executable;
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    context = raw_open();
    step = bench_kernel(context, "cuda", source, "step");
    for (int i = 0; i < 2; i++) {
        bench_check(yoke_buffer_new(context, CELLS, YOKE_F32, &buffers[i]));
        raw_buffers[i] = raw_alloc(sizeof initial);
    }
    for (int x = 0; x < CELLS; x++)
        initial[x] = 0.25F * sinf((float)x / 45);
    loop plain = {0};
    loop bracketed = {.bracketed = true};
    loop varying = {.varies = true};
    loop varying_bracketed = {.varies = true, .bracketed = true};
    loop replayed = {.raw_graph = build_by_hand(&plain)};
    solve(&plain);
    solve(&varying);
    bench_check(yoke_record_begin(context, &replayed.graph));
    launch_steps(&replayed, 2);
    bench_check(yoke_record_end(replayed.graph));

    bench_compare("stencil step, replayed", (bench_side){"yoke", with_yoke, &replayed},
                  (bench_side){"CUDA graph", with_driver, &replayed});
    bench_compare("stencil step, loop in a bracket", (bench_side){"yoke", with_yoke, &bracketed},
                  (bench_side){"raw loop", with_driver, &plain});
    bench_compare("stencil step whose rate changes",
                  (bench_side){"bracket", with_yoke, &varying_bracketed},
                  (bench_side){"no bracket", with_yoke, &varying});
    bench_check(yoke_context_close(context));
    return 0;
}
