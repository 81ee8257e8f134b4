/* Buffers, as flat elements: the class knows their shape. Starts count from 1, as Octave does. */
#include "binding.h"

static const char *const queue_option[] = {"queue", NULL};

static yoke_buffer *buffer_of(const call *with) {
    return handle_of(with->in[0], BUFFER);
}

static size_t start_of(const mxArray *value) {
    uint64_t start = whole_of(value, "a start");
    if (start == 0)
        refuse("a start counts from 1, got 0");
    return start - 1;
}

/* The data of a matrix whose elements are the buffer's. */
static const void *elements_of(const mxArray *matrix, const yoke_buffer *buffer) {
    yoke_type found = type_of(matrix, "a buffer's data"), expected = yoke_buffer_type(buffer);
    if (found != expected)
        refuse("the buffer holds %s%s numbers, got %s%s ones",
               is_complex(expected) ? "complex " : "", class_name(expected),
               is_complex(found) ? "complex " : "", class_name(found));
    return data_of(matrix);
}

static void run_from(const call *with) {
    yoke_context *context = handle_of(with->in[0], CONTEXT);
    const mxArray *matrix = with->in[1];
    yoke_type type = type_of(matrix, "a buffer's data");
    yoke_buffer *buffer = NULL;
    check(yoke_buffer_from(context, data_of(matrix), mxGetNumberOfElements(matrix), type, &buffer));
    with->out[0] = handle_add(BUFFER, buffer, with->in[0]);
}

/* (context, dims, an element) */
static void run_new(const call *with) {
    yoke_context *context = handle_of(with->in[0], CONTEXT);
    size_t count = 1;
    for (size_t i = 0; i < mxGetNumberOfElements(with->in[1]); i++)
        if (__builtin_mul_overflow(count, whole_at(with->in[1], i, "a dimension"), &count))
            refuse("the dimensions make more elements than can be counted");
    yoke_type type = type_of(with->in[2], "an element");
    yoke_buffer *buffer = NULL;
    check(yoke_buffer_new(context, count, type, &buffer));
    with->out[0] = handle_add(BUFFER, buffer, with->in[0]);
}

static void run_view(const call *with) {
    yoke_buffer *parent = buffer_of(with), *view = NULL;
    size_t start = start_of(with->in[1]), count = whole_of(with->in[2], "a count");
    size_t length = yoke_buffer_count(parent);
    if (start > length || count > length - start)
        refuse("%zu elements from element %zu on do not lie within the buffer's %zu", count,
               start + 1, length);
    check(yoke_buffer_view(parent, start, count, &view));
    with->out[0] = handle_add(BUFFER, view, with->in[0]);
}

/* From a row of counts over a row of strides, in Octave's order, and the start. */
static yoke_block block_of(const mxArray *axes, const mxArray *start, size_t *count) {
    yoke_block block = {
        .struct_size = sizeof block, .start = start_of(start), .axes = mxGetN(axes)};
    if (!mxIsDouble(axes) || mxGetM(axes) != 2 || block.axes > YOKE_MAX_AXES)
        refuse("a block is a count and a stride for each of at most %d axes", YOKE_MAX_AXES);
    *count = 1;
    for (size_t i = 0; i < block.axes; i++) {
        *count *= block.shape[block.axes - 1 - i] = whole_at(axes, 2 * i, "a count");
        block.strides[block.axes - 1 - i] = (int64_t)((const double *)mxGetData(axes))[2 * i + 1];
    }
    return block;
}

static void run_read_block(const call *with) {
    yoke_buffer *buffer = buffer_of(with);
    size_t count = 0;
    yoke_block block = block_of(with->in[1], with->in[2], &count);
    with->out[0] = matrix_new(yoke_buffer_type(buffer), 2, (const mwSize[]){(mwSize)count, 1});
    check(yoke_buffer_read_block(buffer, &block, mxGetData(with->out[0])));
    matrix_settle(with->out[0]);
}

static void run_write_block(const call *with) {
    yoke_buffer *buffer = buffer_of(with);
    size_t count = 0;
    yoke_block block = block_of(with->in[1], with->in[2], &count);
    if (mxGetNumberOfElements(with->in[3]) != count)
        refuse("the block has %zu elements, got %zu", count, mxGetNumberOfElements(with->in[3]));
    check(yoke_buffer_write_block(buffer, &block, elements_of(with->in[3], buffer)));
}

static void run_fill(const call *with) {
    yoke_buffer *buffer = buffer_of(with);
    const void *element = elements_of(with->in[1], buffer);
    if (mxGetNumberOfElements(with->in[1]) != 1)
        refuse("fill takes one number, got %zu", mxGetNumberOfElements(with->in[1]));
    yoke_queue *queue = queue_of(option(options_of(with, 2, queue_option), "queue"));
    check(yoke_buffer_fill(buffer, element, queue));
}

static void run_copy(const call *with) {
    yoke_queue *queue = queue_of(option(options_of(with, 2, queue_option), "queue"));
    check(yoke_buffer_copy(buffer_of(with), handle_of(with->in[1], BUFFER), queue));
}

/* A zero of the class of a buffer's or a gpuArray's elements, complex if they are. */
static void run_zero_like(const call *with) {
    yoke_type type = is_handle(with->in[0], ARRAY) ? yoke_array_type(array_find(with->in[0], NULL))
                                                   : yoke_buffer_type(buffer_of(with));
    with->out[0] = matrix_new(type, 2, (const mwSize[]){1, 1});
}

static void run_set_label(const call *with) {
    check(yoke_buffer_set_label(buffer_of(with), text_of(with->in[1], "a label")));
}

static void run_evict(const call *with) {
    check(yoke_buffer_evict(buffer_of(with)));
}

static void run_export(const call *with) {
    check(yoke_buffer_export(buffer_of(with)));
}

const command buffer_commands[] = {{"buffer_from", 2, run_from},
                                   {"buffer_new", 3, run_new},
                                   {"buffer_view", 3, run_view},
                                   {"buffer_read_block", 3, run_read_block},
                                   {"buffer_write_block", 4, run_write_block},
                                   {"buffer_fill", 2, run_fill},
                                   {"buffer_copy", 2, run_copy},
                                   {"zero_like", 1, run_zero_like},
                                   {"buffer_set_label", 2, run_set_label},
                                   {"buffer_evict", 1, run_evict},
                                   {"buffer_export", 1, run_export},
                                   {0}};
