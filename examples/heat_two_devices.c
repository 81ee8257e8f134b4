/* The heat problem on two devices, of any backends: heat_two_devices opencl:0 spirv:0
 *
 * Each device has half of the rows, and reads one row of the other's. That row is all that moves
 * in a step, and the program only names the views. */
#include "plate.h"

enum { HALF = HEIGHT / 2 };

static yoke_buffer *rows(yoke_buffer *plate, int first, int count) {
    yoke_buffer *view;
    check(yoke_buffer_view(plate, (size_t)first * WIDTH, (size_t)count * WIDTH, &view));
    return view;
}

static uint64_t bytes_moved(yoke_context *ctx) {
    yoke_stats stats = stats_of(ctx);
    return stats.upload_bytes + stats.download_bytes + stats.device_copy_bytes;
}

int main(int argc, char **argv) {
    static float plate[CELLS];
    plate_start(plate);

    yoke_context *ctx;
    yoke_kernel *heat;
    yoke_queue *queues[2];
    yoke_buffer *plates[2], *read[2][2], *written[2][2];
    check(yoke_context_open(NULL, &ctx));
    check(
        yoke_program_kernel(plate_program(ctx, KERNELS "/heat_rows.cl", KERNELS "/heat_rows.comp"),
                            "heat_rows", &heat));
    check(yoke_buffer_wrap(ctx, plate, CELLS, YOKE_F32, &plates[0]));
    check(yoke_buffer_new(ctx, CELLS, YOKE_F32, &plates[1]));
    for (int half = 0; half < 2; half++) {
        yoke_device *device;
        check(yoke_context_device(ctx, argc == 3 ? argv[1 + half] : half ? "1" : "0", &device));
        check(yoke_device_queue(device, &queues[half]));
        for (int p = 0; p < 2; p++) { /* the plate's first and last rows are never written */
            read[p][half] = rows(plates[p], half ? HALF - 1 : 0, HALF + 1);
            written[p][half] = rows(plates[p], half ? HALF : 1, HALF - 1);
        }
    }

    uint64_t settled = 0;
    for (int step = 0; step < STEPS; step++) {
        settled = step == 2 ? bytes_moved(ctx) : settled;
        for (int half = 0; half < 2; half++)
            check(YOKE_LAUNCH_ON(queues[half], heat, YOKE_SIZE(WIDTH, HALF - 1),
                                 read[step % 2][half], YOKE_OUT(written[1 - step % 2][half]), WIDTH,
                                 HALF - 1, RATE));
    }
    printf("moved:   %g rows a step\n",
           (double)(bytes_moved(ctx) - settled) / (sizeof(float) * WIDTH * (STEPS - 2)));
    check(yoke_context_close(ctx));
    return plate_check(plate);
}
