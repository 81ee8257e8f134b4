/* The heat problem on two devices, of any backends: heat_two_devices opencl:0 spirv:0
 *
 * It is solved twice: with the plate split by rows, and split by columns. Either way each device
 * needs one line of the other's for each step, and those lines are all that moves. A line that goes
 * through the host counts twice. */
#include "plate.h"

enum {
    HALF_HEIGHT = HEIGHT / 2,
    HALF_WIDTH = WIDTH / 2,
    HALO = 10,
    PART_WIDTH = HALF_WIDTH + HALO
};
_Static_assert(STEPS % HALO == 0, "the last step ends with an exchange");

static yoke_context *ctx;
static yoke_kernel *heat, *heat_rows;
static yoke_queue *queues[2];

/* For each of the two plates that take turns, and each device. */
static yoke_buffer *read[2][2], *written[2][2]; /* split by rows: views of one buffer */
static yoke_buffer *parts[2][2];                /* split by columns: buffers of their own */

static yoke_buffer *rows(yoke_buffer *plate, size_t first, size_t count) {
    yoke_buffer *view;
    check(yoke_buffer_view(plate, first * WIDTH, count * WIDTH, &view));
    return view;
}

static yoke_block columns(uint64_t width, uint64_t first, uint64_t count) {
    return (yoke_block){sizeof(yoke_block), .start = first, .axes = 2, .shape = {HEIGHT, count},
                        .strides = {(int64_t)width, 1}};
}

static uint64_t bytes_moved(void) {
    yoke_stats stats = stats_of(ctx);
    return stats.upload_bytes + stats.download_bytes + stats.device_copy_bytes;
}

/* Runs all the steps, and reports on those after the first two, which put the data in place. */
static double run(void (*take_step)(int step), const char *lines, size_t line_cells) {
    take_step(0);
    take_step(1);
    check(yoke_context_finish(ctx));
    uint64_t before = bytes_moved();
    double start = seconds();
    for (int step = 2; step < STEPS; step++)
        take_step(step);
    check(yoke_context_finish(ctx));
    double taken = (seconds() - start) / (STEPS - 2);
    printf("moved:   %.3g %s a step, which takes %.0f us\n",
           (double)(bytes_moved() - before) / (double)(sizeof(float) * line_cells * (STEPS - 2)),
           lines, taken * 1e6);
    return taken;
}

/* The devices work on views of one buffer, and yoke moves the row that both need. */
static void step_by_rows(int step) {
    for (int half = 0; half < 2; half++)
        check(YOKE_LAUNCH_ON(queues[half], heat_rows, YOKE_SIZE(WIDTH, HALF_HEIGHT - 1),
                             read[step % 2][half], YOKE_OUT(written[1 - step % 2][half]), WIDTH,
                             HALF_HEIGHT - 1, RATE));
}

static double split_by_rows(float *plate) {
    yoke_buffer *plates[2];
    check(yoke_buffer_wrap(ctx, plate, CELLS, YOKE_F32, &plates[0]));
    check(yoke_buffer_new(ctx, CELLS, YOKE_F32, &plates[1]));
    for (int p = 0; p < 2; p++) {
        for (int half = 0; half < 2; half++) { /* the first and last rows are never written */
            read[p][half] = rows(plates[p], half ? HALF_HEIGHT - 1 : 0, HALF_HEIGHT + 1);
            written[p][half] = rows(plates[p], half ? HALF_HEIGHT : 1, HALF_HEIGHT - 1);
        }
    }
    double taken = run(step_by_rows, "rows", WIDTH);
    check(yoke_buffer_close(plates[0]));
    return taken;
}

/* Each device has buffers of its own, with HALO spare columns for its neighbour's nearest. Each
 * step makes one more of those wrong, so they are copied every HALO steps: a strided copy costs
 * about as much for a few columns as for one. */
static void step_by_columns(int step) {
    yoke_buffer **now = parts[step % 2], **next = parts[1 - step % 2];
    yoke_block own[] = {columns(PART_WIDTH, HALF_WIDTH - HALO, HALO),
                        columns(PART_WIDTH, HALO, HALO)};
    yoke_block spare[] = {columns(PART_WIDTH, HALF_WIDTH, HALO), columns(PART_WIDTH, 0, HALO)};
    for (int half = 0; half < 2; half++)
        check(YOKE_LAUNCH_ON(queues[half], heat, YOKE_SIZE(PART_WIDTH, HEIGHT), now[half],
                             YOKE_OUT(next[half]), PART_WIDTH, HEIGHT, RATE));
    for (int half = 0; half < 2 && (step + 1) % HALO == 0; half++)
        check(yoke_buffer_copy_block(next[half], &spare[half], next[!half], &own[!half],
                                     queues[half]));
}

static double split_by_columns(float *plate) {
    yoke_buffer *whole;
    yoke_block shares[] = {columns(WIDTH, 0, PART_WIDTH),
                           columns(WIDTH, HALF_WIDTH - HALO, PART_WIDTH)};
    check(yoke_buffer_wrap(ctx, plate, CELLS, YOKE_F32, &whole));
    for (int half = 0; half < 2; half++) {
        for (int p = 0; p < 2; p++)
            check(yoke_buffer_new(ctx, (size_t)PART_WIDTH * HEIGHT, YOKE_F32, &parts[p][half]));
        check(yoke_buffer_copy_block(parts[0][half], NULL, whole, &shares[half], queues[half]));
    }
    double taken = run(step_by_columns, "columns", HEIGHT);
    for (int half = 0; half < 2; half++)
        check(yoke_buffer_copy_block(whole, &shares[half], parts[STEPS % 2][half], NULL, NULL));
    check(yoke_buffer_close(whole));
    return taken;
}

int main(int argc, char **argv) {
    static float by_rows[CELLS], by_columns[CELLS];
    plate_start(by_rows);
    plate_start(by_columns);

    check(yoke_context_open(NULL, &ctx));
    heat_rows = load_kernel(ctx, KERNELS "/heat_rows.cl", "heat_rows");
    heat = load_kernel(ctx, KERNELS "/heat.cl", "heat");
    for (int half = 0; half < 2; half++) {
        yoke_device *device;
        check(yoke_context_device(ctx, argc == 3 ? argv[1 + half] : half ? "1" : "0", &device));
        check(yoke_device_queue(device, &queues[half]));
    }
    double rows_take = split_by_rows(by_rows), columns_take = split_by_columns(by_columns);
    printf("time:    columns take %.2f times as long as rows\n", columns_take / rows_take);
    check(yoke_context_close(ctx));
    return plate_check(by_rows) | plate_check(by_columns);
}
