#include "run/arguments.h"
#include "base/abi.h"
#include "memory/buffer.h"
#include "run/native.h"
#include "run/padding.h"
#include "run/scalar.h"

#include <inttypes.h>

#define ALL_MARKS (2 * YOKE_MARK_WHOLE - 1)

yoke_status arguments_blame(const yoke_param *param, yoke_status status) {
    return error_wrap(status, "parameter '%s' is %s, %s", param->name, param->type_name,
                      yoke_last_error());
}

static bool takes_elements(const yoke_param *param, yoke_type given) {
    yoke_type wanted = param->type;
    if (wanted == given || wanted == YOKE_UNKNOWN)
        return true;
    if (YOKE_IS_STRUCT(given) || YOKE_IS_STRUCT(wanted)) {
        bool composite =
            YOKE_IS_STRUCT(wanted) || param->width > 1 || param->flags & YOKE_PARAM_WRAPPED;
        /* A language that lacks a complex number or a small float makes a struct of it. */
        bool whole = YOKE_IS_STRUCT(given) || given >= YOKE_C64;
        return composite && whole && (!param->size || yoke_type_size(given) == param->size);
    }
    if (type_component(given) != given)
        return type_component(given) == wanted && param->width == 2;
    if (wanted == YOKE_BOOL || given == YOKE_BOOL)
        return yoke_type_size(wanted) == yoke_type_size(given);
    return type_suits(wanted, given, param->flags & YOKE_PARAM_SIGNLESS);
}

static yoke_status check_length(const yoke_param *param, uint64_t bytes) {
    if (bytes < param->min_bytes)
        return error_set(YOKE_ERROR_ARGUMENT, "of %" PRIu64 " bytes at least, got %" PRIu64,
                         param->min_bytes, bytes);
    return YOKE_OK;
}

static yoke_status refuse_elements(const yoke_param *param, yoke_type type) {
    if (YOKE_IS_STRUCT(type))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "with elements of %" PRIu32 " bytes, got structs of %zu bytes",
                         param->size, yoke_type_size(type));
    /* OpenCL's float16 and int8 are vectors, and NumPy's are single numbers. */
    if (param->width >= 8)
        return error_set(
            YOKE_ERROR_ARGUMENT, "a vector of %" PRIu32 " %s numbers, got %s (%s of %zu bits each)",
            param->width, yoke_type_name(param->type), yoke_type_name(type),
            type == YOKE_F16 ? "half-precision numbers" : "numbers", 8 * yoke_type_size(type));
    return error_set(YOKE_ERROR_ARGUMENT, "got %s", yoke_type_name(type));
}

static yoke_status check_fields(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                                uint64_t bytes) {
    if (type_component(type) != type && param->type != YOKE_UNKNOWN) {
        yoke_layout complex = layout_of(type);
        return fields_check(param->layout, &complex, bytes);
    }
    return YOKE_IS_STRUCT(type) && arg->layout ? fields_check(param->layout, arg->layout, bytes)
                                               : YOKE_OK;
}

static yoke_status check_elements(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                                  uint64_t bytes) {
    if (arg->marks & YOKE_MARK_RAW || param->kind == YOKE_PARAM_WORD)
        return YOKE_OK;
    if (param->layout)
        TRY(check_fields(param, arg, type, bytes));
    if (!takes_elements(param, type))
        return refuse_elements(param, type);
    if (param->width > 1 && param->size && bytes % param->size)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "whose elements take %zu numbers each, got %" PRIu64 " numbers",
                         param->size / yoke_type_size(type), bytes / yoke_type_size(type));
    return YOKE_OK;
}

/* The caller's layout must be of the same data as the argument. */
static yoke_status check_layout(const yoke_layout *layout, yoke_type type) {
    TRY(fields_validate(layout));
    if (layout->type != type)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got elements of %zu bytes (%s), but a yoke_layout of %zu bytes (%s)",
                         yoke_type_size(type), yoke_type_name(type), yoke_type_size(layout->type),
                         yoke_type_name(layout->type));
    return YOKE_OK;
}

static yoke_status bind_buffer(const yoke_arg *arg, yoke_context *context, operand *use) {
    const yoke_buffer *buffer = arg->value.buffer;
    yoke_status status = buffer_check(buffer, context);
    if (status)
        return error_wrap(status, "but %s", yoke_last_error());
    use->span = buffer->span;
    use->storage = buffer->storage;
    return YOKE_OK;
}

static operand *next_operand(arguments *self, const yoke_param *param, yoke_access access,
                             uint32_t slot) {
    operand *use = &self->operands[self->count];
    use->access = access;
    use->alignment = param->alignment ? param->alignment : 1;
    use->name = param->name;
    use->slot = slot;
    return use;
}

static yoke_status bind_memory(arguments *self, const yoke_param *param, const yoke_arg *arg,
                               yoke_context *context, uint32_t slot) {
    operand *use = next_operand(self, param, arguments_access(param, arg), slot);
    bool is_array = arg->kind != YOKE_ARG_BUFFER;
    if (is_array) {
        use->span.begin = 0;
        if (arg->type == YOKE_UNKNOWN)
            return error_set(
                YOKE_ERROR_ARGUMENT,
                "got an array with no valid type, or whose pointer is of another type");
        if (buffer_bytes(arg->count, arg->type, &use->span.end) || (arg->count && !arg->value.data))
            return error_set(YOKE_ERROR_ARGUMENT,
                             "got an array with no valid memory, type or length");
    } else {
        TRY(bind_buffer(arg, context, use));
    }
    yoke_type type = is_array ? arg->type : arg->value.buffer->type;
    uint64_t bytes = range_size(use->span), padded_bytes = 0;
    if (param->layout && arg->layout) {
        TRY(check_layout(arg->layout, type));
        TRY(padding_measure(param, arg, type, bytes / yoke_type_size(type), &padded_bytes));
    }
    if (padded_bytes)
        use->span.end = bytes = padded_bytes;
    TRY(check_length(param, bytes));
    if (!padded_bytes)
        TRY(check_elements(param, arg, type, bytes));
    if (use->access & YOKE_WRITE &&
        (is_array ? arg->marks & YOKE_MARK_CONSTANT : arg->value.buffer->readonly))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got %s that is read-only; if the kernel only reads it, make the "
                         "parameter const or mark the argument readonly",
                         arg_kind_name(arg->kind));
    self->args[slot] =
        (yoke_plugin_arg){.kind = YOKE_PARAM_BUFFER, .access = use->access, .length = bytes};
    self->has_arrays |= arg->kind == YOKE_ARG_ARRAY;
    if (!bytes || arg->kind == YOKE_ARG_NATIVE)
        return YOKE_OK;
    if (is_array)
        TRY(plain_arrays_bind(self, context, arg, padded_bytes ? param->layout : NULL, use));
    else
        storage_hold(use->storage);
    self->count++;
    return YOKE_OK;
}

/* It is bound as untyped memory, which images_submit replaces with the image. */
static yoke_status bind_image(arguments *self, const kernel_target *target, const yoke_arg *given,
                              uint32_t slot) {
    const yoke_param *param = &target->info.params[slot];
    if (given->kind == YOKE_ARG_NATIVE)
        return error_set(YOKE_ERROR_UNSUPPORTED, "and an image needs a buffer: wrap the memory");
    if (given->kind != YOKE_ARG_BUFFER && given->kind != YOKE_ARG_ARRAY)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s; give a buffer or an array",
                         arg_kind_name(given->kind));
    if (self->image_count == MAX_LAUNCH_IMAGES)
        return error_set(YOKE_ERROR_ARGUMENT, "and a launch has %d images at most",
                         MAX_LAUNCH_IMAGES);
    const yoke_param untyped = {.name = param->name, .access = param->access, .min_bytes = 1};
    image_use *use = &self->images[self->image_count++];
    use->operand = self->count;
    TRY(bind_memory(self, &untyped, given, target->device->context, slot));
    yoke_type type = given->kind == YOKE_ARG_ARRAY ? given->type : given->value.buffer->type;
    if (given->layout)
        TRY(check_layout(given->layout, type));
    TRY(images_describe(param, given, type, self->args[slot].length, target->device, &use->key));
    use->key.span = self->operands[use->operand].span;
    return YOKE_OK;
}

static yoke_status bind_null(arguments *self, const yoke_param *param, uint32_t slot) {
    if (param->min_bytes)
        return error_set(YOKE_ERROR_ARGUMENT, "of %" PRIu64 " bytes at least, got a null pointer",
                         param->min_bytes);
    self->args[slot] = (yoke_plugin_arg){.kind = YOKE_PARAM_BUFFER,
                                         .access = param->access ? param->access : YOKE_READ_WRITE};
    return YOKE_OK;
}

static yoke_status bind_local(arguments *self, const yoke_arg *arg, uint32_t slot) {
    if (arg->kind != YOKE_ARG_LOCAL)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s; give its size in bytes, marked as local",
                         arg_kind_name(arg->kind));
    if (!arg->count || __builtin_add_overflow(self->local_bytes, arg->count, &self->local_bytes))
        return error_set(YOKE_ERROR_ARGUMENT, "got %zu bytes of local memory", arg->count);
    self->args[slot] = (yoke_plugin_arg){.kind = YOKE_PARAM_LOCAL, .length = arg->count};
    return YOKE_OK;
}

static void add_value(arguments *self, uint32_t slot, uint64_t size) {
    self->args[slot] = (yoke_plugin_arg){
        .kind = YOKE_PARAM_VALUE, .length = size, .value = self->values + self->values_used};
    self->values_used += (size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
}

static yoke_status bind_value(arguments *self, const kernel_target *target, const yoke_arg *arg,
                              uint32_t slot) {
    char *value = self->values + self->values_used;
    uint64_t size;
    TRY(scalar_convert(&target->info.params[slot], arg, value,
                       sizeof self->values - self->values_used, &size));
    add_value(self, slot, size);
    known_number *known = &target->numbers[slot];
    if (arg->kind <= YOKE_ARG_FLOAT && size <= sizeof known->converted) {
        *known = (known_number){arg->kind, arg->type, arg->value.u, 0, size};
        memcpy(&known->converted, value, size);
    }
    return YOKE_OK;
}

static yoke_status bind_sampler(arguments *self, const yoke_param *param, const yoke_arg *arg,
                                uint32_t slot) {
    if (arg->kind != YOKE_ARG_SAMPLER)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s; give a sampler", arg_kind_name(arg->kind));
    uint32_t words[2] = {0};
    TRY(images_read_sampler(arg->marks, &words[0]));
    memcpy(self->values + self->values_used, words, sizeof words);
    add_value(self, slot, param->size);
    return YOKE_OK;
}

static yoke_status bind_one(arguments *self, const kernel_target *target, const yoke_arg *arg,
                            uint32_t slot) {
    const yoke_param *param = &target->info.params[slot];
    bool is_memory = arg->kind == YOKE_ARG_BUFFER || arg->kind == YOKE_ARG_ARRAY;
    bool is_image = param->kind == YOKE_PARAM_IMAGE ||
                    (param_takes_image(param) && (is_memory || arg->kind == YOKE_ARG_NATIVE));
    uint32_t known = ALL_MARKS | (is_image || arg->kind == YOKE_ARG_SAMPLER ? SAMPLER_MARKS : 0);
    if (arg->marks & ~known)
        return error_set(YOKE_ERROR_ARGUMENT, "got the unknown marks %#" PRIx32,
                         arg->marks & ~known);
    if (is_image)
        return bind_image(self, target, arg, slot);
    if (param->kind == YOKE_PARAM_SAMPLER)
        return bind_sampler(self, param, arg, slot);
    if (arg->kind == YOKE_ARG_SAMPLER)
        return error_set(YOKE_ERROR_ARGUMENT, "got a sampler");
    if (param->kind == YOKE_PARAM_LOCAL)
        return bind_local(self, arg, slot);
    if (arg->kind == YOKE_ARG_NATIVE && param->kind != YOKE_PARAM_VALUE) {
        self->has_native_memory = true;
        TRY(bind_memory(self, param, arg, target->device->context, slot));
        return native_locate(target->device, param, arg->value.data, &self->args[slot]);
    }
    if (is_memory && param->kind != YOKE_PARAM_VALUE)
        return bind_memory(self, param, arg, target->device->context, slot);
    if (arg->kind == YOKE_ARG_NULL && param->kind != YOKE_PARAM_VALUE)
        return bind_null(self, param, slot);
    if (param->kind == YOKE_PARAM_BUFFER)
        return error_set(YOKE_ERROR_ARGUMENT, "got %s", arg_kind_name(arg->kind));
    return bind_value(self, target, arg, slot);
}

/* The index of the parameter that argument `position` is for. */
static yoke_status match(const yoke_kernel *kernel, const yoke_arg *arg, size_t position,
                         bool *named, size_t *index) {
    *index = position;
    if (!arg->name)
        return *named
                   ? error_set(YOKE_ERROR_ARGUMENT,
                               "argument %zu has no name, yet follows one that has", position + 1)
                   : YOKE_OK;
    *named = true;
    for (*index = 0; *index < kernel->param_count; ++*index)
        if (strcmp(kernel->params[*index].name, arg->name) == 0)
            return YOKE_OK;
    return error_set(YOKE_ERROR_ARGUMENT, "no parameter is called '%s' in %s", arg->name,
                     kernel->signature);
}

static void unite_aliases(arguments *self) {
    for (const operand *use = self->operands; use < self->operands + self->count; use++) {
        for (const operand *earlier = self->operands; earlier < use; earlier++) {
            if (earlier->storage == use->storage && range_overlaps(earlier->span, use->span)) {
                self->args[use->slot].access |= earlier->access;
                self->args[earlier->slot].access |= use->access;
            }
        }
    }
}

/* Binds, with no further checks, a number that the parameter took last time, or an unmarked buffer
 * of just its type. Anything else is left to bind_one. */
static inline __attribute__((always_inline)) bool
bind_plain(arguments *self, const kernel_target *target, const yoke_arg *arg, uint32_t slot) {
    const yoke_param *param = &target->info.params[slot];
    if (arg->kind != YOKE_ARG_BUFFER) {
        const known_number *known = &target->numbers[slot];
        if (known->kind != arg->kind || known->given != arg->value.u || known->type != arg->type ||
            !known->size || self->values_used >= sizeof self->values)
            return false;
        memcpy(self->values + self->values_used, &known->converted, sizeof known->converted);
        add_value(self, slot, known->size);
        return true;
    }
    const yoke_buffer *buffer = arg->value.buffer;
    if (!arguments_is_plain_buffer(arg, param, target->device->context))
        return false;
    self->args[slot] = (yoke_plugin_arg){
        .kind = YOKE_PARAM_BUFFER, .access = param->access, .length = range_size(buffer->span)};
    operand *use = next_operand(self, param, param->access, slot);
    use->span = buffer->span;
    storage_hold(use->storage = buffer->storage);
    self->count++;
    return true;
}

static yoke_status refuse_count(const yoke_kernel *kernel, size_t count) {
    return error_set(YOKE_ERROR_ARGUMENT, "expected %zu argument%s, got %zu: %s",
                     kernel->param_count, kernel->param_count == 1 ? "" : "s", count,
                     kernel->signature);
}

/* Those before `position` have been bound, by position. */
static __attribute__((noinline)) yoke_status bind_rest(arguments *self, const yoke_kernel *kernel,
                                                       const kernel_target *target,
                                                       const yoke_arg *given, size_t position) {
    TRY(abi_check(given, "yoke_arg"));
    uint64_t seen[YOKE_MAX_PARAMS / 64] = {0};
    size_t bound = position;
    for (bool named = false; position < kernel->param_count; position++) {
        yoke_arg shorter;
        const yoke_arg *arg = abi_element(given, position);
        if (given->struct_size < sizeof *arg) {
            TRY(ABI_READ(yoke_arg, &shorter, arg));
            arg = &shorter;
        }
        size_t index;
        TRY(match(kernel, arg, position, &named, &index));
        if (index < bound || seen[index / 64] >> index % 64 & 1)
            return error_set(YOKE_ERROR_ARGUMENT, "parameter '%s' is given twice",
                             kernel->params[index].name);
        seen[index / 64] |= (uint64_t)1 << index % 64;
        uint32_t slot = target->slots[index];
        yoke_status status = !arg->marks && bind_plain(self, target, arg, slot)
                                 ? YOKE_OK
                                 : bind_one(self, target, arg, slot);
        if (status)
            return arguments_blame(&kernel->params[index], status);
    }
    return YOKE_OK;
}

yoke_status arguments_bind(arguments *self, const yoke_kernel *kernel, const kernel_target *target,
                           const yoke_arg *given, size_t count) {
    self->count = self->image_count = self->values_used = self->local_bytes = 0;
    self->has_arrays = self->has_padded_arrays = self->has_native_memory = false;
    if (count != kernel->param_count)
        return refuse_count(kernel, count);
    size_t position = 0;
    if (count && given && given->struct_size == sizeof *given)
        while (position < count && !given[position].name && !given[position].marks &&
               bind_plain(self, target, &given[position], target->slots[position]))
            position++;
    if (position < count)
        TRY(bind_rest(self, kernel, target, given, position));
    unite_aliases(self);
    return YOKE_OK;
}

bool arguments_have_ndarray(const yoke_arg *args, size_t count) {
    if (!args || args->struct_size < offsetof(yoke_arg, count) || count > YOKE_MAX_PARAMS)
        return false;
    for (size_t i = 0; i < count; i++)
        if (((const yoke_arg *)abi_element(args, i))->kind == YOKE_ARG_NDARRAY)
            return true;
    return false;
}
