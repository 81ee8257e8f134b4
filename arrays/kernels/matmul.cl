/* c = a b, for a batch of m x k and k x n matrices. c is contiguous. */

#define MATRIX_PARAMS(x)                                                                           \
    GLOBAL const T *x, long x##_start, INDEX x##_batch, INDEX x##_row, INDEX x##_column
#define PARAMS                                                                                     \
    GLOBAL T *c, MATRIX_PARAMS(a), MATRIX_PARAMS(b), IDENTITY_PARAMS, INDEX m, INDEX n, INDEX k

#if IS_REAL
#define ACCUMULATE(sum, x, y) sum = MULTIPLY_ADD(x, y, sum)
#else
#define ACCUMULATE(sum, x, y) sum = combine(sum, product(x, y))
#endif

/* A group makes a tile of HEIGHT x WIDTH elements of c. */
#define FIND_TILE                                                                                  \
    INDEX across = (n + WIDTH - 1) / WIDTH, down = (m + HEIGHT - 1) / HEIGHT;                      \
    INDEX top = GROUP_ID % down * HEIGHT, left = GROUP_ID / down % across * WIDTH;                 \
    INDEX batch = GROUP_ID / down / across;                                                        \
    a += a_start + batch * a_batch;                                                                \
    b += b_start + batch * b_batch;                                                                \
    c += batch * m * n

#if SERIAL

/* The rows of b are contiguous. DEPTH of them are copied side by side, to stay in the cache, and a
 * few rows of sums at a time stay in vector registers. */
#define DEPTH 128
#define STRIP 4

KERNEL run(PARAMS) {
    FIND_TILE;
    T zero = IDENTITY, panel[DEPTH][WIDTH];
    int width = (int)LESSER(WIDTH, n - left);
    for (INDEX start = 0; start < k; start += DEPTH) {
        int depth = (int)LESSER(DEPTH, k - start);
        for (int p = 0; p < depth; p++)
            for (int j = 0; j < WIDTH; j++)
                panel[p][j] = j < width ? b[(start + p) * b_row + left + j] : zero;
        for (INDEX row = top; row < LESSER(top + HEIGHT, m); row += STRIP) {
            T sums[STRIP][WIDTH];
            for (int i = 0; i < STRIP; i++)
                for (int j = 0; j < WIDTH; j++)
                    sums[i][j] = zero;
            for (int p = 0; p < depth; p++) {
                UNROLLED for (int i = 0; i < STRIP; i++) {
                    T x = a[LESSER(row + i, m - 1) * a_row + (start + p) * a_column];
                    UNROLLED for (int j = 0; j < WIDTH; j++)
                        ACCUMULATE(sums[i][j], x, panel[p][j]);
                }
            }
            for (int i = 0; i < STRIP && row + i < m; i++) {
                GLOBAL T *to = c + (row + i) * n + left;
                for (int j = 0; j < width; j++)
                    to[j] = start ? combine(to[j], sums[i][j]) : sums[i][j];
            }
        }
    }
}

#else

/* The group's 16 x 16 items make EACH x EACH elements each, from slices in local memory. */
#define DEPTH 8
#define EACH (WIDTH / 16)

KERNEL run(PARAMS) {
    SHARED T of_a[DEPTH][HEIGHT + 4], of_b[DEPTH][WIDTH];
    FIND_TILE;
    int x = ITEM_ID % 16, y = ITEM_ID / 16;
    T zero = IDENTITY, sums[EACH][EACH];
    UNROLLED for (int i = 0; i < EACH * EACH; i++)
        sums[i / EACH][i % EACH] = zero;
    for (INDEX start = 0; start < k; start += DEPTH) {
        UNROLLED for (int pass = 0; pass < DEPTH * WIDTH / GROUP; pass++) {
            int at = pass * GROUP + ITEM_ID;
            INDEX row = top + at / DEPTH, p = start + at % DEPTH;
            INDEX column = left + at % WIDTH, q = start + at / WIDTH;
            of_a[at % DEPTH][at / DEPTH] = row < m && p < k ? a[row * a_row + p * a_column] : zero;
            of_b[at / WIDTH][at % WIDTH] =
                column < n && q < k ? b[q * b_row + column * b_column] : zero;
        }
        BARRIER();
        UNROLLED for (int p = 0; p < DEPTH; p++) {
            UNROLLED for (int i = 0; i < EACH * EACH; i++)
                ACCUMULATE(sums[i / EACH][i % EACH], of_a[p][y * EACH + i / EACH],
                           of_b[p][x + i % EACH * 16]);
        }
        BARRIER();
    }
    UNROLLED for (int i = 0; i < EACH * EACH; i++) {
        INDEX row = top + y * EACH + i / EACH, column = left + x + i % EACH * 16;
        if (row < m && column < n)
            c[row * n + column] = sums[i / EACH][i % EACH];
    }
}

#endif
