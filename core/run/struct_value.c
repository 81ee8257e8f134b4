#include "run/struct_value.h"
#include "base/abi.h"
#include "common/spelling.h"
#include "run/scalar.h"

#include <inttypes.h>
#include <stdlib.h>

static yoke_status read_item(const yoke_arg *list, size_t index, yoke_arg *item) {
    TRY(abi_check(list->value.data, "yoke_arg"));
    sized_read(item, sizeof *item, list->value.data, index);
    return YOKE_OK;
}

static yoke_status refuse_name(const yoke_layout *record, const char *name) {
    phrase names = {0};
    for (uint32_t i = 0; i < record->field_count; i++)
        phrase_add(&names, "%s%s", i ? ", " : "", field_name(yoke_layout_field(record, i)));
    return error_set(YOKE_ERROR_ARGUMENT, "got the unknown field '%s'; its fields are %s", name,
                     names.text);
}

static yoke_status find_field(const yoke_layout *record, const char *name, size_t *index) {
    if (!name)
        return *index < record->field_count
                   ? YOKE_OK
                   : error_set(YOKE_ERROR_ARGUMENT, "got more than its %" PRIu32 " fields",
                               record->field_count);
    for (*index = 0; *index < record->field_count; ++*index)
        if (strcmp(field_name(yoke_layout_field(record, *index)), name) == 0)
            return YOKE_OK;
    return refuse_name(record, name);
}

static yoke_status blame_field(const yoke_layout *field, yoke_status status) {
    phrase type = {0};
    fields_describe(&type, field);
    return error_wrap(status, "whose field '%s' is %.200s, %s", field_name(field), type.text,
                      yoke_last_error());
}

/* `given` has a flag for each field. */
static yoke_status store_fields(const yoke_layout *record, const yoke_arg *list, char *to,
                                bool *given) {
    for (size_t position = 0; position < list->count; position++) {
        yoke_arg item;
        size_t index = position;
        TRY(read_item(list, position, &item));
        TRY(find_field(record, item.name, &index));
        const yoke_layout *field = yoke_layout_field(record, index);
        if (given[index])
            return error_set(YOKE_ERROR_ARGUMENT, "got the field '%s' twice", field_name(field));
        given[index] = true;
        yoke_status status = struct_value_store(field, &item, to + field->offset);
        if (status)
            return blame_field(field, status);
    }
    if (record->flags & YOKE_LAYOUT_UNION)
        return list->count == 1 ? YOKE_OK
                                : error_set(YOKE_ERROR_ARGUMENT,
                                            "got %zu fields of a union; give one", list->count);
    for (uint32_t i = 0; i < record->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(record, i);
        if (!given[i] && layout_count(field) && !field_is_surely_padding(field))
            return error_set(YOKE_ERROR_ARGUMENT, "got no value for the field '%s'",
                             field_name(field));
    }
    return YOKE_OK;
}

static yoke_status store_struct(const yoke_layout *record, const yoke_arg *list, char *to) {
    if (!record->field_count)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "whose fields the compiler does not tell; pass its %zu bytes",
                         type_size(record->type));
    if (list->kind != YOKE_ARG_FIELDS)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s; pass its %zu bytes, or its fields",
                         arg_kind_name(list->kind), type_size(record->type));
    bool *given = calloc(record->field_count, sizeof *given);
    yoke_status status = given ? store_fields(record, list, to, given) : error_host_memory();
    free(given);
    return status;
}

static yoke_status store_structs(const yoke_layout *array, const yoke_arg *list, char *to) {
    if (list->kind != YOKE_ARG_FIELDS || list->count != layout_count(array))
        return error_set(YOKE_ERROR_ARGUMENT, "got no list of %" PRIu64 " structs",
                         layout_count(array));
    yoke_layout element = *array;
    element.axes = 0;
    element.size = 0;
    for (size_t index = 0; index < list->count; index++) {
        yoke_arg item;
        TRY(read_item(list, index, &item));
        yoke_status status =
            struct_value_store(&element, &item, to + layout_element_offset(array, index));
        if (status)
            return error_wrap(status, "at index %zu, %s", index, yoke_last_error());
    }
    return YOKE_OK;
}

/* A string may be shorter than its array of chars. */
static yoke_status store_bytes(const yoke_layout *layout, const yoke_arg *value, char *to) {
    uint64_t size = layout_size(layout), end = fields_end(layout) - layout->offset;
    bool is_text = layout->axes == 1 && type_size(layout->type) == 1 && value->count < size;
    if ((value->count != size && !is_text) || (value->count && !value->value.data))
        return error_set(YOKE_ERROR_ARGUMENT, "of %" PRIu64 " bytes, got %zu bytes", size,
                         value->count);
    if (value->layout)
        TRY(fields_check(layout, value->layout, size));
    if (value->count)
        memcpy(to, value->value.data, value->count < end ? value->count : end);
    return YOKE_OK;
}

yoke_status struct_value_store(const yoke_layout *layout, const yoke_arg *value, char *to) {
    if (value->kind == YOKE_ARG_BYTES)
        return store_bytes(layout, value, to);
    if (!YOKE_IS_STRUCT(layout->type))
        return scalar_store_numbers(layout, value, to);
    return layout->axes ? store_structs(layout, value, to) : store_struct(layout, value, to);
}

yoke_status yoke_layout_store(const yoke_layout *layout, const yoke_arg *value, void *to) {
    if (!layout || !to)
        return error_null(layout ? "to" : "layout");
    yoke_arg ours;
    TRY(ABI_READ(yoke_arg, &ours, value));
    yoke_status status = fields_validate(layout);
    if (!status) {
        memset(to, 0, layout_size(layout));
        status = struct_value_store(layout, &ours, to);
    }
    const char *name = layout->type_name && *layout->type_name ? layout->type_name : "the value";
    return status ? error_wrap(status, "cannot store %s, %s", name, yoke_last_error()) : YOKE_OK;
}
