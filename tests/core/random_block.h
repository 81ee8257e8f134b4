/* Random strided blocks, with the indices that they pick. */
#ifndef TESTS_CORE_RANDOM_BLOCK_H
#define TESTS_CORE_RANDOM_BLOCK_H

#include "kernels.h"

enum { MOST_BLOCK_ELEMENTS = 27 };

typedef struct random_block {
    yoke_block block;
    size_t count;
    size_t indices[MOST_BLOCK_ELEMENTS];
} random_block;

/* Mostly the axes fall as an array's do, but they may be swapped or reversed. Returns how many
 * elements the block spans. */
static inline uint64_t draw_strides(uint64_t *random, yoke_block *block, bool may_repeat) {
    uint64_t spanned = 1, turn = draw(random, 4) ? 0 : draw(random, 3);
    block->start = 0;
    for (uint64_t i = block->axes; i-- > 0;) {
        uint64_t axis = (i + turn) % block->axes;
        uint64_t stride = may_repeat && !draw(random, 10)
                              ? draw(random, 2)
                              : spanned + (draw(random, 2) ? draw(random, 6) : 0);
        bool reversed = !draw(random, 8);
        block->strides[axis] = reversed ? -(int64_t)stride : (int64_t)stride;
        block->start += reversed ? (block->shape[axis] - 1) * stride : 0;
        spanned += (block->shape[axis] - 1) * stride;
    }
    return spanned;
}

/* A block that can be written, within `length` elements; or a source in the shape of `target`. */
static inline random_block draw_block(uint64_t *random, size_t length, const random_block *target) {
    random_block made = {.block = {.struct_size = sizeof made.block}, .count = 1};
    yoke_block *block = &made.block;
    block->axes = target ? target->block.axes : draw(random, 4);
    for (uint64_t axis = 0; axis < block->axes; axis++) {
        block->shape[axis] =
            target ? target->block.shape[axis] : 1 + draw(random, block->axes == 1 ? 12 : 3);
        if (!target && made.count * block->shape[axis] > length / 2)
            block->shape[axis] = 1;
        made.count *= block->shape[axis];
    }
    uint64_t spanned;
    do
        spanned = draw_strides(random, block, target != NULL);
    while (spanned > length);
    block->start += draw(random, length - spanned + 1);
    for (size_t i = 0; i < made.count; i++) {
        made.indices[i] = block->start;
        for (uint64_t axis = block->axes, rest = i; axis-- > 0; rest /= block->shape[axis])
            made.indices[i] += rest % block->shape[axis] * (uint64_t)block->strides[axis];
    }
    return made;
}

#endif
