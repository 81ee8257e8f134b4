/* The heat problem on a cluster: mpirun -n 4 heat_mpi
 *
 * Each process has a band of rows on a device of its own, and trades its outer rows with its
 * neighbours after every step. */
#include "plate.h"
#include <mpi.h>

/* Sends one row of the band to a neighbour, and takes the other neighbour's row into a halo. */
static void trade(yoke_buffer *band, int row, int to, int halo, int from) {
    float sent[WIDTH], received[WIDTH];
    check(yoke_buffer_read(band, (size_t)row * WIDTH, WIDTH, sent));
    MPI_Sendrecv(sent, WIDTH, MPI_FLOAT, to, 0, received, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL)
        check(yoke_buffer_write(band, (size_t)halo * WIDTH, WIDTH, received));
}

int main(int argc, char **argv) {
    static float plate[CELLS], result[CELLS];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int first = 1 + rank * (HEIGHT - 2) / ranks,
        rows = 1 + (rank + 1) * (HEIGHT - 2) / ranks - first;
    size_t cells = (size_t)rows * WIDTH, start = (size_t)first * WIDTH;
    plate_start(plate);

    yoke_context *ctx;
    yoke_buffer *bands[2], *insides[2];
    check(yoke_context_open("device=rank", &ctx));
    yoke_kernel *heat = load_kernel(ctx, KERNELS "/heat_rows.cl", "heat_rows");
    for (int i = 0; i < 2; i++) {
        check(yoke_buffer_from(ctx, plate + start - WIDTH, cells + WIDTH + WIDTH, YOKE_F32,
                               &bands[i]));
        check(yoke_buffer_view(bands[i], WIDTH, cells, &insides[i]));
    }
    for (int step = 0; step < STEPS; step++) {
        int next = 1 - step % 2;
        check(YOKE_LAUNCH(heat, YOKE_SIZE(WIDTH, rows), bands[step % 2], YOKE_OUT(insides[next]),
                          WIDTH, rows, RATE));
        trade(bands[next], 1, above, rows + 1, below);
        trade(bands[next], rows, below, 0, above);
    }
    memset(plate, 0, sizeof plate);
    check(yoke_buffer_read(insides[STEPS % 2], 0, cells, plate + start));
    check(yoke_context_close(ctx));

    MPI_Reduce(plate, result, CELLS, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return rank == 0 ? plate_check(result) : 0;
}
