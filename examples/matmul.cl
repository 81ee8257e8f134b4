/* c = a b for square matrices in C order, in three steps. A product does n^3 multiplications on
 * 2 n^2 numbers, so each step is a way to use a number more often once it has been fetched.
 *
 *     kernel           size                            n is a multiple of
 *     naive            (n, n)                          anything
 *     tiled            (n, n)                          TILE
 *     register_tiled   (n / ITEM_COLS, n / ITEM_ROWS)  BLOCK_ROWS and BLOCK_COLS */

/* Step 1. Each work-item makes one element, and fetches all that it needs from global memory. */
kernel void naive(global float *c, global const float *a, global const float *b, int n) {
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

/* Step 2. A group fetches a strip of each matrix into local memory, where all its items use it.
 * At the barrier the whole group waits for the slowest fetch, so the strips are long: several
 * fetches are then under way at once, and the wait is paid less often. With STRIP equal to TILE,
 * this step is slower than the first on a GPU, whose caches already do much of its job. */
#define TILE 16
#ifndef STRIP
#define STRIP 64 /* columns of a, and rows of b; a multiple of TILE */
#endif

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void
tiled(global float *c, global const float *a, global const float *b, int n) {
    local float a_strip[TILE][STRIP], b_strip[STRIP][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += STRIP) {
#pragma unroll
        for (int k = 0; k < STRIP; k += TILE) {
            bool inside = start + k < n;
            a_strip[y][k + x] = inside ? a[row * n + start + k + x] : 0;
            b_strip[k + y][x] = inside ? b[(start + k + y) * n + col] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int k = 0; k < STRIP; k++)
            sum += a_strip[y][k] * b_strip[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

/* Step 3. Local memory is now the limit, so each work-item keeps ITEM_ROWS x ITEM_COLS sums in
 * registers: 16 numbers read from it then feed 64 multiplications. Numbers move four at a time,
 * and the next tiles are fetched while these are used. */
#ifndef BLOCK_ROWS
#define BLOCK_ROWS 128 /* of c, that a group makes */
#define BLOCK_COLS 128
#define DEPTH 8     /* columns of a, and rows of b, in a tile */
#define ITEM_ROWS 8 /* of c, that a work-item makes; multiples of 4 */
#define ITEM_COLS 8
#endif

#define GROUP_X (BLOCK_COLS / ITEM_COLS)
#define GROUP_Y (BLOCK_ROWS / ITEM_ROWS)
#define GROUP (GROUP_X * GROUP_Y)
#define A_FETCHES (BLOCK_ROWS * DEPTH / 4 / GROUP) /* of a float4, by each work-item */
#define B_FETCHES (BLOCK_COLS * DEPTH / 4 / GROUP)
#if A_FETCHES * GROUP * 4 != BLOCK_ROWS * DEPTH || B_FETCHES * GROUP * 4 != BLOCK_COLS * DEPTH
#error each tile must hold a whole number of float4 for each work-item
#endif
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void
register_tiled(global float4 *restrict c, global const float4 *restrict a,
               global const float4 *restrict b, int n) {
    /* Two of each: one is filled while the other is read. a's is transposed, so that a float4 is
     * four rows, and padded, so that transposing it spreads over local memory's banks. */
    local float4 a_tile[2][DEPTH][BLOCK_ROWS / 4 + 1], b_tile[2][DEPTH][BLOCK_COLS / 4];
    const uint x = get_local_id(0), y = get_local_id(1), item = y * GROUP_X + x, pitch = n / 4;
    const uint top = get_group_id(1) * BLOCK_ROWS, left = get_group_id(0) * (BLOCK_COLS / 4);

    /* The first float4 of each tile that this item fetches, and the rows to its next. */
    const uint a_row = item / (DEPTH / 4), a_col = item % (DEPTH / 4);
    const uint b_row = item / (BLOCK_COLS / 4), b_col = item % (BLOCK_COLS / 4);
    const uint a_step = BLOCK_ROWS / A_FETCHES, b_step = DEPTH / B_FETCHES;
    a += (top + a_row) * pitch + a_col;
    b += b_row * pitch + left + b_col;

    float4 sum[ITEM_ROWS][ITEM_COLS / 4] = {{(float4)0}}, a_next[A_FETCHES], b_next[B_FETCHES];
    UNROLLED(i, A_FETCHES) a_next[i] = a[i * a_step * pitch];
    UNROLLED(i, B_FETCHES) b_next[i] = b[i * b_step * pitch];

    for (int start = 0, side = 0; start < n; start += DEPTH, side ^= 1) {
        UNROLLED(i, A_FETCHES) {
            ((local float *)a_tile[side][4 * a_col + 0])[a_row + i * a_step] = a_next[i].x;
            ((local float *)a_tile[side][4 * a_col + 1])[a_row + i * a_step] = a_next[i].y;
            ((local float *)a_tile[side][4 * a_col + 2])[a_row + i * a_step] = a_next[i].z;
            ((local float *)a_tile[side][4 * a_col + 3])[a_row + i * a_step] = a_next[i].w;
        }
        UNROLLED(i, B_FETCHES) b_tile[side][b_row + i * b_step][b_col] = b_next[i];
        barrier(CLK_LOCAL_MEM_FENCE);

        if (start + DEPTH < n) {
            a += DEPTH / 4;
            b += DEPTH * pitch;
            UNROLLED(i, A_FETCHES) a_next[i] = a[i * a_step * pitch];
            UNROLLED(i, B_FETCHES) b_next[i] = b[i * b_step * pitch];
        }
        /* An item's rows and columns come in fours, a whole group's width apart, so that
         * neighbours read neighbouring addresses. */
        UNROLLED(k, DEPTH) UNROLLED(i, ITEM_ROWS / 4) UNROLLED(j, ITEM_COLS / 4) {
            float4 rows = a_tile[side][k][y + i * GROUP_Y], cols = b_tile[side][k][x + j * GROUP_X];
            sum[4 * i + 0][j] += rows.x * cols;
            sum[4 * i + 1][j] += rows.y * cols;
            sum[4 * i + 2][j] += rows.z * cols;
            sum[4 * i + 3][j] += rows.w * cols;
        }
    }
    UNROLLED(i, ITEM_ROWS) UNROLLED(j, ITEM_COLS / 4) {
        uint row = top + 4 * (y + i / 4 * GROUP_Y) + i % 4;
        c[row * pitch + left + x + j * GROUP_X] = sum[i][j];
    }
}
