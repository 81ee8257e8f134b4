/* Gravity among 512 bodies: local memory, and two kernels recorded once and replayed. */
#include "example.h"

enum { BODIES = 512, NUMBERS = 4 * BODIES, GROUP = 64, STEPS = 100 };
static const double DT = 0.005;

static void exact_step(double bodies[][4], double speeds[][4]) {
    for (int i = 0; i < BODIES; i++) {
        for (int j = 0; j < BODIES; j++) {
            double d[3], square = 0.01;
            for (int k = 0; k < 3; k++) {
                d[k] = bodies[j][k] - bodies[i][k];
                square += d[k] * d[k];
            }
            for (int k = 0; k < 3; k++)
                speeds[i][k] += DT * bodies[j][3] * d[k] / (square * sqrt(square));
        }
    }
    for (int i = 0; i < NUMBERS; i++)
        bodies[i / 4][i % 4] += DT * speeds[i / 4][i % 4];
}

int main(void) {
    static float start[NUMBERS], found[NUMBERS];
    static double exact[BODIES][4], exact_speeds[BODIES][4];
    for (int i = 0; i < NUMBERS; i++)
        exact[i / 4][i % 4] = start[i] = i % 4 == 3 ? 1.0F / BODIES : (float)sin((double)i * i);

    yoke_context *ctx;
    yoke_buffer *bodies, *speeds;
    yoke_graph *step;
    check(yoke_context_open(NULL, &ctx));
    /* The file is compiled once, however often it is loaded. */
    yoke_kernel *accelerate = load_kernel(ctx, KERNELS "/nbody.cl", "accelerate");
    yoke_kernel *move = load_kernel(ctx, KERNELS "/nbody.cl", "move");
    check(yoke_buffer_from(ctx, start, NUMBERS, YOKE_F32, &bodies));
    check(yoke_buffer_new(ctx, NUMBERS, YOKE_F32, &speeds));

    check(yoke_record_begin(ctx, &step));
    check(YOKE_LAUNCH(accelerate, yoke_with_group(YOKE_SIZE(BODIES), GROUP, 1, 1), bodies, speeds,
                      YOKE_LOCAL(sizeof(float) * 4 * GROUP), DT));
    check(YOKE_LAUNCH(move, YOKE_SIZE(BODIES), bodies, speeds, DT));
    check(yoke_record_end(step));
    check(yoke_graph_replay(step, STEPS));
    check(yoke_buffer_read(bodies, 0, NUMBERS, found));
    check(yoke_context_close(ctx));

    double worst = 0;
    for (int i = 0; i < STEPS; i++)
        exact_step(exact, exact_speeds);
    for (int i = 0; i < NUMBERS; i++)
        worst = worse(worst, found[i] - exact[i / 4][i % 4]);
    return verdict("largest error in a position", worst, 1e-4);
}
