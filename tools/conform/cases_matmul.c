/* The matrix product that a plugin may offer to arrays. */
#include "cases.h"

enum { COUNT = 2, M = 5, N = 3, K = 7, LEADING = 9, STRIDE = 70, START = 4 };
enum { FLOATS = START + COUNT * STRIDE, BYTES = FLOATS * sizeof(float) };

/* Small whole numbers, whose sums are exact in any order. */
static block *new_factor(void) {
    block *made = block_new(BYTES);
    float *numbers = (float *)made->model;
    for (size_t i = 0; i < FLOATS; i++)
        numbers[i] = (float)(made->model[i * sizeof(float)] % 16);
    MUST(ops->upload(rig.device, made->memory, 0, numbers, BYTES, 0));
    return made;
}

static float *element(const block *holder, const yoke_plugin_matrix *matrix, int64_t index,
                      int64_t row, int64_t column) {
    int64_t within =
        matrix->transposed ? column * matrix->leading + row : row * matrix->leading + column;
    return (float *)(holder->model + matrix->offset) + index * matrix->stride + within;
}

/* A batch with gaps between its rows and matrices, whose second factor is stored transposed. */
void matmul_case(void) {
    NEED(extension);
    const yoke_matmul_extension *library = ops->extension(rig.device, YOKE_MATMUL_EXTENSION);
    if (!library)
        conclude(UNSUPPORTED, "the plugin has no extension " YOKE_MATMUL_EXTENSION);
    MAY(library->prepare(rig.device));
    block *a = new_factor(), *b = new_factor(), *c = block_new(BYTES);
    const yoke_plugin_matmul work = {.struct_size = sizeof work,
                                     .type = YOKE_F32,
                                     .count = COUNT,
                                     .m = M,
                                     .n = N,
                                     .k = K,
                                     .a = {a->memory, START * sizeof(float), STRIDE, LEADING, 0},
                                     .b = {b->memory, 0, STRIDE, LEADING, 1},
                                     .c = {c->memory, START * sizeof(float), (int64_t)M * N, N, 0}};
    MUST(library->multiply(rig.queue, &work));
    for (int at = 0; at < COUNT * M * N; at++) {
        int index = at / N / M, row = at / N % M, column = at % N;
        float sum = 0;
        for (int i = 0; i < K; i++)
            sum += *element(a, &work.a, index, row, i) * *element(b, &work.b, index, i, column);
        *element(c, &work.c, index, row, column) = sum;
    }
    rig_finish(rig.queue);
    block_check(c, "a product of matrices");
}
