/* The cost of a launch on the GPU, against cuLaunchKernel. */
#include "raw_cuda.h"

static CUfunction function;
static CUdeviceptr total;

static double raw_launches(void *unused) {
    (void)unused;
    int32_t count = 0;
    int step = 1;
    void *params[] = {&total, &step};
    raw_enter();
    raw_upload(total, &count, sizeof count);
    double start = bench_now();
    for (int i = 0; i < BENCH_LAUNCHES; i++)
        raw_check(cu.LaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, raw_stream, params, NULL));
    raw_wait();
    double seconds = bench_now() - start;
    raw_download(&count, total, sizeof count);
    raw_leave();
    bench_expect(count == BENCH_LAUNCHES, "the raw launches were miscounted");
    return seconds / BENCH_LAUNCHES;
}

static void compare(const char *title, yoke_context *context, const char *language) {
    bench_counter counter = bench_counter_make(context, language);
    bench_compare(title, (bench_side){"yoke", bench_counter_run, &counter},
                  (bench_side){"raw CUDA", raw_launches, NULL});
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    yoke_context *cuda = raw_open();
    function = raw_function(bench_counter_make(cuda, "cuda").kernel);
    total = raw_alloc(sizeof(int32_t));
    compare("launch, CUDA C on cuda", cuda, "cuda");
    if (bench_takes(cuda, "opencl"))
        compare("launch, OpenCL C on cuda", cuda, "opencl");

    yoke_context *spirv = bench_open("backend=spirv, device=gpu");
    if (spirv)
        compare("launch, GLSL on spirv", spirv, "glsl");
    bench_check(yoke_context_close(spirv));
    bench_check(yoke_context_close(cuda));
    return 0;
}
