#include "layout.h"

#include "words.h"
#include <string.h>

/* A struct that holds two of another, thirty times over, is a small source with a huge tree. */
#define MAX_FIELDS 65536

size_t type_size(yoke_type type) {
    static const uint8_t sizes[] = {
        [YOKE_BOOL] = 1,    [YOKE_I8] = 1,     [YOKE_U8] = 1,  [YOKE_I16] = 2,   [YOKE_U16] = 2,
        [YOKE_I32] = 4,     [YOKE_U32] = 4,    [YOKE_I64] = 8, [YOKE_U64] = 8,   [YOKE_F16] = 2,
        [YOKE_F32] = 4,     [YOKE_F64] = 8,    [YOKE_C64] = 8, [YOKE_C128] = 16, [YOKE_BF16] = 2,
        [YOKE_F8_E4M3] = 1, [YOKE_F8_E5M2] = 1};
    if (YOKE_IS_STRUCT(type))
        return type & ~YOKE_STRUCT_FLAG;
    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

yoke_layout layout_of(yoke_type type) {
    return (yoke_layout){.struct_size = sizeof(yoke_layout), .type = type, .size = type_size(type)};
}

yoke_layout layout_of_vector(yoke_type type, uint32_t width, uint64_t size) {
    yoke_layout self = layout_of(type);
    if (width > 1)
        layout_repeat(&self, width, 0);
    if (size > self.size)
        self.size = size;
    return self;
}

void layout_repeat(yoke_layout *self, uint64_t count, uint64_t stride) {
    if (stride == 0)
        stride = layout_size(self);
    if (self->axes == YOKE_MAX_AXES) {
        self->type = YOKE_STRUCT(stride);
        self->axes = self->field_count = 0;
    }
    memmove(self->shape + 1, self->shape, self->axes * sizeof *self->shape);
    memmove(self->strides + 1, self->strides, self->axes * sizeof *self->strides);
    self->axes++;
    self->shape[0] = count;
    self->strides[0] = stride;
    self->size = count * stride;
}

uint64_t layout_stride(const yoke_layout *self, uint32_t axis) {
    uint64_t steps = 1;
    for (; !self->strides[axis]; steps *= self->shape[axis])
        if (++axis == self->axes)
            return steps * type_size(self->type);
    return steps * self->strides[axis];
}

uint64_t layout_size(const yoke_layout *self) {
    if (self->size)
        return self->size;
    return self->axes ? self->shape[0] * layout_stride(self, 0) : type_size(self->type);
}

uint64_t layout_count(const yoke_layout *self) {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis < self->axes; axis++)
        count *= self->shape[axis];
    return count;
}

uint64_t layout_element_offset(const yoke_layout *self, uint64_t index) {
    uint64_t offset = 0;
    for (uint32_t axis = self->axes; axis-- > 1; index /= self->shape[axis])
        offset += index % self->shape[axis] * layout_stride(self, axis);
    return self->axes ? offset + index * layout_stride(self, 0) : 0;
}

/* ---- Copies ---- */

typedef struct copier {
    arena *pool;
    size_t fields_left;
} copier;

static const char *copy_name(arena *pool, const char *name) {
    return name && *name ? arena_copy(pool, name) : "";
}

static bool copy_node(copier *self, const yoke_layout *from, unsigned depth, yoke_layout *to) {
    *to = *from;
    to->struct_size = sizeof *to;
    to->name = copy_name(self->pool, from->name);
    to->type_name = copy_name(self->pool, from->type_name);
    to->tag = copy_name(self->pool, from->tag);
    if (!to->name || !to->type_name || !to->tag)
        return false;
    to->axes = from->axes < YOKE_MAX_AXES ? from->axes : YOKE_MAX_AXES;
    for (uint32_t axis = 0; axis < to->axes; axis++)
        to->strides[axis] = layout_stride(to, axis);
    to->size = layout_size(to);
    if (!from->fields || depth == LAYOUT_MAX_DEPTH || from->field_count > self->fields_left)
        to->field_count = 0;
    self->fields_left -= to->field_count;
    yoke_layout *fields =
        to->field_count ? arena_array(self->pool, to->field_count, sizeof *fields) : NULL;
    to->fields = fields;
    for (uint32_t i = 0; i < to->field_count; i++)
        if (!fields || !copy_node(self, yoke_layout_field(from, i), depth + 1, &fields[i]))
            return false;
    return true;
}

bool layout_copy(arena *pool, const yoke_layout *from, const yoke_layout **copy) {
    yoke_layout *root = from ? arena_array(pool, 1, sizeof *root) : NULL;
    *copy = root;
    return !from || (root && copy_node(&(copier){pool, MAX_FIELDS}, from, 0, root));
}

/* ---- The stored form ---- */

static void put_nodes(text *blob, const yoke_layout *nodes, size_t count) {
    blob_put_number(blob, count);
    for (size_t i = 0; i < count; i++) {
        const yoke_layout *node = &nodes[i];
        blob_put_string(blob, node->name);
        blob_put_string(blob, node->type_name);
        blob_put_string(blob, node->tag);
        blob_put_number(blob, node->type);
        blob_put_number(blob, node->flags);
        blob_put_number(blob, node->offset);
        blob_put_number(blob, node->size);
        blob_put_number(blob, node->axes);
        for (uint32_t axis = 0; axis < node->axes; axis++) {
            blob_put_number(blob, node->shape[axis]);
            blob_put_number(blob, node->strides[axis]);
        }
        put_nodes(blob, node->fields, node->field_count);
    }
}

void layout_put(text *blob, const yoke_layout *self) {
    put_nodes(blob, self, self ? 1 : 0);
}

static void take_node(blob_reader *from, yoke_layout *node) {
    node->struct_size = sizeof *node;
    node->name = blob_take_string(from);
    node->type_name = blob_take_string(from);
    node->tag = blob_take_string(from);
    node->type = (yoke_type)blob_take_number(from);
    node->flags = (uint32_t)blob_take_number(from);
    node->offset = blob_take_number(from);
    node->size = blob_take_number(from);
    node->axes = (uint32_t)blob_take_number(from);
    from->failed |= node->axes > YOKE_MAX_AXES;
    for (uint32_t axis = 0; axis < node->axes && !from->failed; axis++) {
        node->shape[axis] = blob_take_number(from);
        node->strides[axis] = blob_take_number(from);
    }
}

/* Reads the fields of `parent`. */
static bool take_nodes(blob_reader *from, arena *pool, unsigned depth, yoke_layout *parent) {
    size_t count = blob_take_count(from);
    from->failed |= count > MAX_FIELDS || (count && depth > LAYOUT_MAX_DEPTH);
    if (from->failed || count == 0)
        return !from->failed;
    yoke_layout *nodes = arena_array(pool, count, sizeof *nodes);
    parent->fields = nodes;
    parent->field_count = (uint32_t)count;
    for (size_t i = 0; nodes && i < count; i++) {
        take_node(from, &nodes[i]);
        if (!take_nodes(from, pool, depth + 1, &nodes[i]))
            return false;
    }
    return nodes != NULL;
}

bool layout_take(blob_reader *from, arena *pool, const yoke_layout **taken) {
    yoke_layout holder = {0};
    bool is_whole = take_nodes(from, pool, 0, &holder);
    *taken = holder.fields;
    return is_whole;
}
