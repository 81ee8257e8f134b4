/* Octave's structs as a kernel's structs, and the other way round. yoke converts and checks each
 * field against the compiler's layout. */
#include "binding.h"

#include <stdio.h>

static yoke_arg fields_arg(const mxArray *structs, size_t element, const char *what);

static yoke_arg field_arg(const mxArray *value, const char *what) {
    if (!mxIsStruct(value))
        return value_arg(value, what);
    size_t count = mxGetNumberOfElements(value);
    if (count == 1)
        return fields_arg(value, 0, what);
    yoke_arg *elements = mxCalloc(count + 1, sizeof *elements);
    for (size_t i = 0; i < count; i++)
        elements[i] = fields_arg(value, i, what);
    return YOKE_FIELDS(elements, count);
}

static yoke_arg fields_arg(const mxArray *structs, size_t element, const char *what) {
    int count = mxGetNumberOfFields(structs);
    yoke_arg *fields = mxCalloc((size_t)count + 1, sizeof *fields);
    for (int i = 0; i < count; i++) {
        const char *name = mxGetFieldNameByNumber(structs, i);
        const mxArray *value = mxGetFieldByNumber(structs, (mwIndex)element, i);
        char place[256];
        (void)snprintf(place, sizeof place, "%.160s, field '%.64s',", what, name);
        if (!value)
            refuse("%s has no value", place);
        fields[i] = yoke_arg_named(name, field_arg(value, place));
    }
    return YOKE_FIELDS(fields, (size_t)count);
}

yoke_arg struct_arg(const mxArray *value, const char *what) {
    if (mxGetNumberOfElements(value) != 1)
        refuse("%s takes one struct, got %zu", what, mxGetNumberOfElements(value));
    return fields_arg(value, 0, what);
}

mxArray *structs_pack(const yoke_layout *layout, const mxArray *structs, const char *what) {
    if (!mxIsStruct(structs))
        refuse("%s must be a struct array, got a %s", what, class_of(structs));
    size_t count = mxGetNumberOfElements(structs);
    mxArray *bytes = matrix_new(YOKE_U8, 2, (const mwSize[]){(mwSize)layout->size, (mwSize)count});
    char *to = mxGetData(bytes);
    for (size_t i = 0; i < count; i++) {
        yoke_arg fields = fields_arg(structs, i, what);
        if (yoke_layout_store(layout, &fields, to + i * layout->size) != YOKE_OK)
            refuse("%s, element %zu: %s", what, i + 1, yoke_last_error());
    }
    return bytes;
}

/* Where element `index` of an array lies, counting in memory order. */
static size_t element_offset(const yoke_layout *layout, size_t index) {
    size_t offset = 0;
    for (uint32_t axis = layout->axes; axis-- > 0; index /= layout->shape[axis])
        offset += index % layout->shape[axis] * layout->strides[axis];
    return offset;
}

static void unpack_fields(const yoke_layout *layout, const char *from, mxArray *to, size_t element);

/* A vector or an array becomes a row, and a matrix keeps its columns. */
static mxArray *unpack_field(const yoke_layout *field, const char *from) {
    mwSize dims[YOKE_MAX_AXES] = {1, 1};
    size_t rank = field->axes < 2 ? 2 : field->axes, count = 1;
    for (uint32_t axis = 0; axis < field->axes; axis++) {
        dims[rank - 1 - axis] = (mwSize)field->shape[axis];
        count *= field->shape[axis];
    }
    if (field->field_count) {
        mxArray *structs = mxCreateStructArray((mwSize)rank, dims, 0, NULL);
        for (size_t i = 0; i < count; i++)
            unpack_fields(field, from + element_offset(field, i), structs, i);
        return structs;
    }
    /* What Octave has no class for, such as a half, is left as bytes. */
    size_t size = yoke_type_size(field->type);
    mxArray *matrix = class_name(field->type)
                          ? matrix_new(field->type, rank, dims)
                          : matrix_new(YOKE_U8, 2, (const mwSize[]){1, (mwSize)(count * size)});
    char *to = mxGetData(matrix);
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + element_offset(field, i), size);
    matrix_settle(matrix);
    return matrix;
}

static void unpack_fields(const yoke_layout *layout, const char *from, mxArray *to,
                          size_t element) {
    for (size_t i = 0; i < layout->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(layout, i);
        put(to, element, field->name, unpack_field(field, from + field->offset));
    }
}

mxArray *structs_unpack(const yoke_layout *layout, const void *bytes, size_t rank,
                        const mwSize *dims) {
    mxArray *structs = mxCreateStructArray((mwSize)rank, dims, 0, NULL);
    for (size_t i = 0; i < layout->field_count; i++)
        mxAddField(structs, yoke_layout_field(layout, i)->name);
    for (size_t i = 0; i < mxGetNumberOfElements(structs); i++)
        unpack_fields(layout, (const char *)bytes + i * layout->size, structs, i);
    return structs;
}
