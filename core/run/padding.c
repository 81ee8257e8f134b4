#include "run/padding.h"

#include <inttypes.h>
#include <string.h>

static uint64_t last_axis(const yoke_layout *layout) {
    return layout->axes ? layout->shape[layout->axes - 1] : 1;
}

/* How many numbers would fit in one row, with its padding: 4 for float3 and for mat3. */
static uint64_t padded_row(const yoke_layout *element) {
    uint64_t bytes = element->axes > 1 ? element->strides[element->axes - 2] : element->size;
    return bytes / type_size(element->type);
}

/* Whether the shape says that the array has no padding. Any other array is taken to have it. */
static bool looks_dense(const yoke_layout *element, const yoke_layout *array) {
    if (element->axes == 0)
        return array->axes == 1;
    uint64_t length = last_axis(array);
    /* Matrices may also come as rows of 9, but rows of 12 could be padded already. */
    return length == last_axis(element) ||
           (length == layout_count(element) && length % padded_row(element) != 0);
}

/* A flat list of rows will do for matrices, but (n, 4, 3) is no array of mat3. */
static bool has_whole_elements(const yoke_layout *element, const yoke_layout *array, size_t count) {
    if (element->axes == 2 && array->axes > 2 && last_axis(array) == last_axis(element) &&
        array->shape[array->axes - 2] != element->shape[0])
        return false;
    return count % layout_count(element) == 0;
}

static yoke_status refuse(const yoke_layout *element, const char *problem) {
    phrase name = {0};
    fields_describe(&name, element);
    return error_set(YOKE_ERROR_ARGUMENT, "whose elements are %s padded to %" PRIu64 " bytes, %s",
                     name.text, element->size, problem);
}

static yoke_status refuse_buffer(const yoke_layout *element) {
    phrase problem = {0};
    phrase_add(
        &problem,
        "got a buffer without that padding; pass a plain array, which yoke pads, or make the "
        "buffer with rows of %" PRIu64 " numbers in place of %" PRIu64,
        padded_row(element), last_axis(element));
    return refuse(element, problem.text);
}

yoke_status padding_measure(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                            size_t count, uint64_t *bytes) {
    const yoke_layout *element = param->layout, *array = arg->layout;
    *bytes = 0;
    if (!element || !array || arg->marks & YOKE_MARK_RAW || YOKE_IS_STRUCT(element->type) ||
        !type_suits(element->type, type, param->flags & YOKE_PARAM_SIGNLESS) ||
        element->size == layout_count(element) * type_size(type) || !layout_count(element) ||
        !looks_dense(element, array))
        return YOKE_OK;
    if (arg->kind != YOKE_ARG_ARRAY)
        return refuse_buffer(element);
    if (!has_whole_elements(element, array, count))
        return refuse(element, "got an array whose shape does not end in theirs");
    if (__builtin_mul_overflow(count / layout_count(element), element->size, bytes))
        return error_host_memory();
    return YOKE_OK;
}

static void copy_rows(const yoke_layout *element, char *dense, char *padded, uint64_t bytes,
                      bool to_padded) {
    size_t number = type_size(element->type), numbers = layout_count(element);
    bool has_rows = element->axes && element->strides[element->axes - 1] == number;
    size_t step = has_rows ? last_axis(element) : 1, row = step * number;
    for (size_t first = 0; first < numbers; first += step) {
        char *ours = dense + first * number,
             *theirs = padded + layout_element_offset(element, first);
        for (uint64_t left = bytes / element->size; left > 0; left--) {
            memcpy(to_padded ? theirs : ours, to_padded ? ours : theirs, row);
            ours += numbers * number;
            theirs += element->size;
        }
    }
}

void padding_add(const yoke_layout *element, char *padded, const char *dense, uint64_t bytes) {
    copy_rows(element, (char *)dense, padded, bytes, true);
}

void padding_remove(const yoke_layout *element, char *dense, const char *padded, uint64_t bytes) {
    copy_rows(element, dense, (char *)padded, bytes, false);
}
