/* The public calls that read, write and copy strided blocks, and the checks on a yoke_block. */
#include "base/abi.h"
#include "base/thread.h"
#include "memory/block.h"
#include "memory/buffer.h"
#include "run/copy.h"

#include <inttypes.h>

static uint64_t magnitude(int64_t stride) {
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

/* Reads the caller's block, and counts its elements. */
static yoke_status read_block(const yoke_block *given, yoke_block *block, uint64_t *count) {
    TRY(ABI_READ(yoke_block, block, given));
    if (block->axes > YOKE_MAX_AXES)
        return error_set(YOKE_ERROR_ARGUMENT, "the block has %" PRIu64 " axes; expected %d at most",
                         block->axes, YOKE_MAX_AXES);
    bool overflows = false, empty = false;
    *count = 1;
    for (uint64_t axis = 0; axis < block->axes; axis++) {
        overflows |= __builtin_mul_overflow(*count, block->shape[axis], count);
        empty |= !block->shape[axis];
    }
    if (overflows && !empty)
        return error_set(YOKE_ERROR_ARGUMENT, "the block has more elements than 64 bits can count");
    return YOKE_OK;
}

/* The block's elements from index 0 on, without gaps. */
static yoke_block packed_like(const yoke_block *block) {
    yoke_block packed = *block;
    packed.start = 0;
    uint64_t stride = 1;
    for (uint64_t axis = block->axes; axis-- > 0; stride *= block->shape[axis])
        packed.strides[axis] = (int64_t)stride;
    return packed;
}

static yoke_status check_inside(const yoke_buffer *buffer, const yoke_block *block) {
    uint64_t length = yoke_buffer_count(buffer), first = block->start, last = block->start;
    bool outside = false;
    for (uint64_t axis = 0; axis < block->axes; axis++) {
        uint64_t reach;
        outside |=
            __builtin_mul_overflow(block->shape[axis] - 1, magnitude(block->strides[axis]), &reach);
        outside |= block->strides[axis] < 0 ? __builtin_sub_overflow(first, reach, &first)
                                            : __builtin_add_overflow(last, reach, &last);
    }
    if (!outside && last < length)
        return YOKE_OK;
    return error_set(YOKE_ERROR_ARGUMENT,
                     "the block runs from index %" PRId64 " to %" PRId64
                     ", outside '%s', which has %" PRIu64 " elements",
                     (int64_t)first, (int64_t)last, storage_name(buffer->storage, NULL), length);
}

/* The copy has been simplified for its destination, so the strides there fall. */
static yoke_status check_written_once(const strided *copy) {
    uint64_t spanned = copy->run;
    for (uint32_t axis = copy->axes; axis-- > 0;) {
        uint64_t stride = (uint64_t)copy->strides[TO][axis];
        if (stride < spanned)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "the block that is written repeats or interleaves its elements; each "
                             "stride must step over all that the smaller ones span");
        spanned += (copy->shape[axis] - 1) * stride;
    }
    return YOKE_OK;
}

/* The copy between two blocks of `count` elements. A NULL buffer stands for host memory. */
static yoke_status describe(const yoke_buffer *const buffers[2], const yoke_block blocks[2],
                            uint64_t count, strided *copy) {
    yoke_type type = buffers[buffers[TO] ? TO : FROM]->type;
    uint64_t size = yoke_type_size(type), bytes;
    TRY(buffer_bytes(count, type, &bytes));
    *copy = (strided){.run = size, .axes = (uint32_t)blocks[TO].axes};
    for (copy_end end = TO; end <= FROM; end++) {
        const yoke_block *block = &blocks[end];
        if (buffers[end])
            TRY(check_inside(buffers[end], block));
        copy->start[end] = (buffers[end] ? buffers[end]->span.begin : 0) + block->start * size;
        for (uint32_t axis = 0; axis < copy->axes; axis++) {
            copy->shape[axis] = block->shape[axis];
            copy->strides[end][axis] = (int64_t)((uint64_t)block->strides[axis] * size);
        }
    }
    strided_simplify(copy, TO);
    return check_written_once(copy);
}

/* The buffer is at `end` of the copy, and `data` at the other. */
static yoke_status access_block(yoke_buffer *buffer, copy_end end, const yoke_block *given,
                                void *data) {
    const yoke_buffer *buffers[2] = {NULL, NULL};
    yoke_block blocks[2];
    uint64_t count;
    storage *held = buffer->storage;
    TRY(thread_check_live(held->context, "the host's access to a buffer"));
    if (end == TO)
        TRY(buffer_check_writable(buffer));
    TRY(read_block(given, &blocks[end], &count));
    if (!count)
        return YOKE_OK;
    if (!data)
        return error_set(YOKE_ERROR_ARGUMENT, "the block's data is NULL");
    buffers[end] = buffer;
    blocks[!end] = packed_like(&blocks[end]);
    strided copy;
    TRY(describe(buffers, blocks, count, &copy));
    if (end == FROM)
        return block_read(held, copy, data, "read");
    TRY(storage_before_write(held));
    return block_write(held, copy, data, "write");
}

yoke_status yoke_buffer_read_block(yoke_buffer *buffer, const yoke_block *block, void *data) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    return buffer_leave(held, access_block(buffer, FROM, block, data));
}

yoke_status yoke_buffer_write_block(yoke_buffer *buffer, const yoke_block *block,
                                    const void *data) {
    storage *held;
    TRY(buffer_enter(buffer, __func__, &held));
    return buffer_leave(held, access_block(buffer, TO, block, (void *)data));
}

static yoke_status check_same_shape(const yoke_block blocks[2]) {
    if (blocks[TO].axes != blocks[FROM].axes)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "cannot copy a block of %" PRIu64 " axes to one of %" PRIu64,
                         blocks[FROM].axes, blocks[TO].axes);
    for (uint64_t axis = 0; axis < blocks[TO].axes; axis++)
        if (blocks[TO].shape[axis] != blocks[FROM].shape[axis])
            return error_set(YOKE_ERROR_ARGUMENT,
                             "cannot copy a block with %" PRIu64 " elements along axis %" PRIu64
                             " to one with %" PRIu64,
                             blocks[FROM].shape[axis], axis, blocks[TO].shape[axis]);
    return YOKE_OK;
}

static yoke_status copy_block(const yoke_buffer *const buffers[2], const yoke_block *const given[2],
                              yoke_queue *queue) {
    TRY(buffer_check(buffers[FROM], buffers[TO]->base.context));
    TRY(buffer_check_writable(buffers[TO]));
    if (buffers[TO]->type != buffers[FROM]->type)
        return error_set(YOKE_ERROR_ARGUMENT, "cannot copy elements of %s to a buffer of %s",
                         yoke_type_name(buffers[FROM]->type), yoke_type_name(buffers[TO]->type));
    copy_end shaped = given[TO] ? TO : FROM;
    yoke_block blocks[2];
    uint64_t count;
    TRY(read_block(given[shaped], &blocks[shaped], &count));
    blocks[!shaped] = packed_like(&blocks[shaped]);
    if (given[!shaped])
        TRY(read_block(given[!shaped], &blocks[!shaped], &count));
    else if (count != yoke_buffer_count(buffers[!shaped]))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the block has %" PRIu64 " elements, and the other buffer has %zu", count,
                         yoke_buffer_count(buffers[!shaped]));
    TRY(check_same_shape(blocks));
    strided copy = {0};
    if (count)
        TRY(describe(buffers, blocks, count, &copy));
    return copy_submit(buffers[TO]->storage, buffers[FROM]->storage, &copy, queue);
}

yoke_status yoke_buffer_copy_block(yoke_buffer *to, const yoke_block *to_block, yoke_buffer *from,
                                   const yoke_block *from_block, yoke_queue *queue) {
    if (!to_block && !from_block)
        return yoke_buffer_copy(to, from, queue);
    storage *held;
    TRY(buffer_enter(to, __func__, &held));
    return buffer_leave(held, copy_block((const yoke_buffer *[]){to, from},
                                         (const yoke_block *[]){to_block, from_block}, queue));
}
