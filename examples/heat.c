/* Heat spreads over a plate: 200 launches, one upload and one download.
 * Usage: heat [FILE], where FILE takes the place of heat.cl: heat.comp is the same in GLSL. */
#include "plate.h"

int main(int argc, char **argv) {
    static float plate[CELLS];
    plate_start(plate);

    yoke_context *ctx;
    yoke_program *program;
    yoke_kernel *heat;
    yoke_buffer *u, *v;
    check(yoke_context_open(NULL, &ctx));
    check(yoke_program_load(ctx, argc > 1 ? argv[1] : KERNELS "/heat.cl", NULL, &program));
    check(yoke_program_kernel(program, "heat", &heat));
    check(yoke_buffer_wrap(ctx, plate, CELLS, YOKE_F32, &u));
    check(yoke_buffer_new(ctx, CELLS, YOKE_F32, &v));
    print_device(program);

    double start = seconds();
    check(yoke_compute_begin(ctx, "heat"));
    for (int step = 0; step < STEPS; step += 2) {
        check(YOKE_LAUNCH(heat, YOKE_SIZE(WIDTH, HEIGHT), u, v, WIDTH, HEIGHT, RATE));
        check(YOKE_LAUNCH(heat, YOKE_SIZE(WIDTH, HEIGHT), v, u, WIDTH, HEIGHT, RATE));
    }
    check(yoke_buffer_sync(u));
    check(yoke_compute_end(ctx));
    printf("time:    %.1f ms for %d steps\n", 1e3 * (seconds() - start), STEPS);

    yoke_stats stats = stats_of(ctx);
    printf("copies:  %d up, %d down, %d skipped\n", (int)stats.uploads, (int)stats.downloads,
           (int)stats.skipped_copies);
    check(yoke_context_close(ctx));
    save_picture("heat.png", plate, WIDTH, HEIGHT, HOT);
    return plate_check(plate);
}
