/* The spirv backend beside the cuda one, on the same GPU. launch.c has the cost of a launch. */
#include "harness.h"

#include <stdlib.h>

enum { ITEMS = 1 << 26, GROUP = 256, TRIADS = 50 };

static const char triad_glsl[] =
    "#version 450\n"
    "layout(local_size_x = 256) in;\n"
    "layout(binding = 0) writeonly buffer A { float a[]; };\n"
    "layout(binding = 1) readonly buffer B { float b[]; };\n"
    "layout(binding = 2) readonly buffer C { float c[]; };\n"
    "layout(push_constant) uniform Values { float s; uint n; };\n"
    "void main() { uint i = gl_GlobalInvocationID.x; if (i < n) a[i] = b[i] + s * c[i]; }\n";

static const char triad_cuda[] =
    "__global__ void triad(float *a, const float *b, const float *c, float s, unsigned n) {\n"
    "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) a[i] = b[i] + s * c[i];\n"
    "}\n";

typedef struct arrays {
    yoke_context *context;
    yoke_kernel *triad;
    yoke_buffer *a, *b, *c;
    float scale; /* differs in each round, so that an old result is a wrong one */
} arrays;

static float *host;

static arrays make_arrays(yoke_context *context, const char *language, const char *text) {
    arrays made = {.context = context, .triad = bench_kernel(context, language, text, "triad")};
    const float two = 2;
    for (size_t i = 0; i < ITEMS; i++)
        host[i] = (float)(i % 1000);
    bench_check(yoke_buffer_new(context, ITEMS, YOKE_F32, &made.a));
    bench_check(yoke_buffer_from(context, host, ITEMS, YOKE_F32, &made.b));
    bench_check(yoke_buffer_new(context, ITEMS, YOKE_F32, &made.c));
    bench_check(yoke_buffer_fill(made.c, &two, NULL));
    return made;
}

static void run_triads(arrays *on, int count) {
    on->scale++;
    for (int i = 0; i < count; i++)
        bench_check(YOKE_LAUNCH(on->triad, yoke_with_group(YOKE_SIZE(ITEMS), GROUP, 1, 1),
                                YOKE_OUT(on->a), on->b, on->c, on->scale, ITEMS));
    bench_check(yoke_context_finish(on->context));
}

/* Returns the seconds that reading it took. */
static double check_result(const arrays *on) {
    double start = bench_now();
    bench_check(yoke_buffer_read(on->a, 0, ITEMS, host));
    double seconds = bench_now() - start;
    size_t wrong = 0;
    for (size_t i = 0; i < ITEMS; i++)
        wrong += host[i] != (float)(i % 1000) + 2 * on->scale;
    bench_expect(wrong == 0, "the triad is wrong");
    return seconds;
}

static double time_triad(void *on) {
    double start = bench_now();
    run_triads(on, TRIADS);
    double seconds = bench_now() - start;
    (void)check_result(on);
    return seconds / TRIADS;
}

static double time_download(void *on) {
    run_triads(on, 1);
    return check_result(on);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    yoke_context *cuda = bench_open("backend=cuda");
    yoke_context *spirv = cuda ? bench_open("backend=spirv, device=gpu") : NULL;
    if (spirv) {
        host = bench_alloc(ITEMS * sizeof *host);
        arrays ours = make_arrays(spirv, "glsl", triad_glsl);
        arrays theirs = make_arrays(cuda, "cuda", triad_cuda);
        bench_compare("triad over 3 x 256 MiB", (bench_side){"spirv", time_triad, &ours},
                      (bench_side){"cuda", time_triad, &theirs});
        bench_compare("download 256 MiB", (bench_side){"spirv", time_download, &ours},
                      (bench_side){"cuda", time_download, &theirs});
        free(host);
    }
    bench_check(yoke_context_close(spirv));
    bench_check(yoke_context_close(cuda));
    return 0;
}
