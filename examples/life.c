/* The Game of Life in both copy modes. On a device with its own memory (try YOKE_BACKEND=mock) the
 * answers are the same and the copies are not. */
#include "example.h"

enum { SIDE = 128, CELLS = SIDE * SIDE, GENERATIONS = 200 };

/* A glider, which moves one cell down and to the right every four generations. */
static void draw_glider(uint8_t *board, int shift) {
    const int cells[5][2] = {{1, 0}, {2, 1}, {0, 2}, {1, 2}, {2, 2}};
    memset(board, 0, CELLS);
    for (int i = 0; i < 5; i++)
        board[(cells[i][1] + shift) % SIDE * SIDE + (cells[i][0] + shift) % SIDE] = 1;
}

/* Returns how many cells are wrong. */
static int play(const char *options, yoke_stats *stats) {
    static uint8_t board[CELLS], expected[CELLS];
    yoke_context *ctx;
    yoke_buffer *boards[2];
    draw_glider(board, 100);
    check(yoke_context_open(options, &ctx));
    yoke_kernel *life = load_kernel(ctx, KERNELS "/life.cl", "life");
    check(yoke_buffer_wrap(ctx, board, CELLS, YOKE_U8, &boards[0]));
    check(yoke_buffer_new(ctx, CELLS, YOKE_U8, &boards[1]));
    for (int i = 0; i < GENERATIONS; i++)
        check(YOKE_LAUNCH(life, YOKE_SIZE(SIDE, SIDE), boards[i % 2], YOKE_OUT(boards[1 - i % 2])));
    check(yoke_buffer_sync(boards[0]));
    *stats = stats_of(ctx);
    check(yoke_context_close(ctx));

    int wrong = 0;
    draw_glider(expected, 100 + GENERATIONS / 4);
    for (int i = 0; i < CELLS; i++)
        wrong += board[i] != expected[i];
    return wrong;
}

int main(void) {
    yoke_stats on, off;
    int wrong = play("minimize_copies=on", &on) + play("minimize_copies=off", &off);
    printf("minimize_copies    on   off\n");
    printf("uploads         %5d %5d\n", (int)on.uploads, (int)off.uploads);
    printf("downloads       %5d %5d\n", (int)on.downloads, (int)off.downloads);
    printf("skipped         %5d %5d\n", (int)on.skipped_copies, (int)off.skipped_copies);
    return verdict("wrong cells", wrong, 0);
}
