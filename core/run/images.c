#include "run/images.h"
#include "base/thread.h"
#include "common/layout.h"
#include "memory/coherence.h"
#include "run/arguments.h"

#include <inttypes.h>

/* Of the range that an image is copied from or to: the size of the largest texel. */
enum { ROWS_ALIGNMENT = 16 };

/* ---- Checks ---- */

yoke_status images_read_sampler(uint32_t marks, uint32_t *sampler) {
    *sampler = (marks & SAMPLER_MARKS) / YOKE_MARK_SAMPLER(1);
    if (!(*sampler & YOKE_SAMPLER_ADDRESS))
        *sampler |= YOKE_SAMPLER_EDGE;
    uint32_t address = *sampler & YOKE_SAMPLER_ADDRESS;
    if (address > YOKE_SAMPLER_MIRROR)
        return error_set(YOKE_ERROR_ARGUMENT, "got a sampler with more than one address mode");
    if (address >= YOKE_SAMPLER_REPEAT && !(*sampler & YOKE_SAMPLER_NORMALIZED))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got a sampler that repeats or mirrors, which needs normalized "
                         "coordinates; make it normalized, and divide them by the image's size");
    return YOKE_OK;
}

static yoke_status read_shape(const yoke_param *param, const yoke_layout *given, uint64_t count,
                              yoke_plugin_image *format) {
    if (!given || given->axes < 2 || given->axes > 4 || layout_count(given) != count)
        return error_set(
            YOKE_ERROR_ARGUMENT,
            "an image of shape (%sheight, width) or (%sheight, width, channels), got %s",
            param->flags & YOKE_PARAM_2D ? "" : "depth, ",
            param->flags & YOKE_PARAM_2D ? "" : "depth, ",
            given ? "another shape" : "no shape; in C, give one by YOKE_WITH_LAYOUT");
    /* Where the kernel does not tell, a short last axis is the channels. */
    bool is_3d = !(param->flags & YOKE_PARAM_2D) ||
                 (param->flags & YOKE_PARAM_3D && (given->axes == 4 || given->shape[2] > 4) &&
                  given->axes > 2);
    format->dims = is_3d ? 3 : 2;
    if (given->axes < format->dims || given->axes > format->dims + 1)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "an image of %" PRIu32
                         " axes, and one more for its channels; got %" PRIu32,
                         format->dims, given->axes);
    uint64_t channels = given->axes > format->dims ? given->shape[format->dims] : 1;
    if (channels != 1 && channels != 2 && channels != 4)
        return error_set(YOKE_ERROR_ARGUMENT, "an image of 1, 2 or 4 channels, got %" PRIu64 "; %s",
                         channels,
                         channels == 3 ? "add a fourth, such as alpha" : "they are the last axis");
    format->channels = (uint32_t)channels;
    for (uint32_t d = 0; d < 3; d++) {
        format->size[d] = d < format->dims ? given->shape[format->dims - 1 - d] : 1;
        if (format->size[d] == 0 || format->size[d] > INT32_MAX)
            return error_set(YOKE_ERROR_ARGUMENT, "got an image with a side of %" PRIu64,
                             format->size[d]);
    }
    return YOKE_OK;
}

static yoke_type texel_type_of(const yoke_param *param) {
    switch (param->flags &
            (YOKE_PARAM_FLOAT_TEXELS | YOKE_PARAM_INT_TEXELS | YOKE_PARAM_UINT_TEXELS)) {
    case YOKE_PARAM_FLOAT_TEXELS:
        return YOKE_F32;
    case YOKE_PARAM_INT_TEXELS:
        return YOKE_I32;
    case YOKE_PARAM_UINT_TEXELS:
        return YOKE_U32;
    default:
        return YOKE_UNKNOWN;
    }
}

/* Decides whether the kernel sees floats, and checks that the data can give what it reads. */
static yoke_status read_type(const yoke_param *param, bool is_raw, yoke_plugin_image *format) {
    yoke_type type = format->type, wanted = texel_type_of(param);
    bool is_float = type == YOKE_F16 || type == YOKE_F32;
    bool is_narrow = type >= YOKE_I8 && type <= YOKE_U16;
    bool is_signed = type == YOKE_I8 || type == YOKE_I16 || type == YOKE_I32;
    if (!is_float && !is_narrow && type != YOKE_I32 && type != YOKE_U32)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "an image of float32, float16 or integers of 8 to 32 bits, got %s; "
                         "convert it",
                         yoke_type_name(type));
    /* A kernel that samples in software converts each texel as its read asks. */
    if (wanted == YOKE_UNKNOWN && is_narrow && !is_raw && !(param->flags & YOKE_PARAM_FLAT))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "got %s, and yoke cannot tell whether the kernel reads it as floats or as "
                         "integers; use the parameter itself in a read or write, or mark the "
                         "argument raw for integers",
                         yoke_type_name(type));
    format->gives_floats = wanted == YOKE_UNKNOWN ? is_float : wanted == YOKE_F32;
    bool suits = format->gives_floats ? is_float || is_narrow
                                      : !is_float && is_signed == (wanted == YOKE_I32);
    if (wanted != YOKE_UNKNOWN && !suits)
        return error_set(YOKE_ERROR_ARGUMENT, "whose texels the kernel takes as %s, got %s",
                         wanted == YOKE_F32   ? "floats"
                         : wanted == YOKE_I32 ? "signed integers"
                                              : "unsigned integers",
                         yoke_type_name(type));
    const yoke_layout *fixed = param->layout;
    if (fixed && (fixed->type != type || layout_count(fixed) != format->channels))
        return error_set(YOKE_ERROR_ARGUMENT,
                         "whose format has %" PRIu64 " channels of %s, got %" PRIu32 " of %s",
                         layout_count(fixed), yoke_type_name(fixed->type), format->channels,
                         yoke_type_name(type));
    return YOKE_OK;
}

yoke_status images_describe(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                            uint64_t bytes, yoke_device *device, image_key *key) {
    *key = (image_key){.device = device,
                       .format = {.struct_size = sizeof key->format, .type = type},
                       .is_flat = param->flags & YOKE_PARAM_FLAT};
    if (!key->is_flat && !device->ops->image_create)
        return error_set(YOKE_ERROR_UNSUPPORTED, "but %s has no images", device->label);
    TRY(read_shape(param, arg->layout, bytes / yoke_type_size(type), &key->format));
    /* A CUDA surface is read and written as bytes. */
    bool is_surface = param->kind == YOKE_PARAM_VALUE && !(param->flags & YOKE_PARAM_SAMPLED);
    TRY(read_type(param, is_surface || arg->marks & YOKE_MARK_RAW, &key->format));
    key->format.access = param->access == YOKE_READ ? YOKE_READ : YOKE_READ_WRITE;
    key->format.is_sampled = (param->flags & YOKE_PARAM_SAMPLED) != 0;
    if (!(arg->marks & SAMPLER_MARKS))
        return YOKE_OK;
    if (!key->format.is_sampled)
        return error_set(YOKE_ERROR_ARGUMENT, "got a sampler with it, and it takes none");
    TRY(images_read_sampler(arg->marks, &key->format.sampler));
    if (key->format.sampler & YOKE_SAMPLER_LINEAR && !key->format.gives_floats)
        return error_set(YOKE_ERROR_ARGUMENT, "got a linear sampler, which cannot filter integers");
    return YOKE_OK;
}

/* A written image goes back over all of its range, and would undo any other write there. */
static yoke_status check_overlaps(const command *launch, const image_use *uses, size_t count) {
    for (const image_use *use = uses; use < uses + count; use++) {
        const operand *own = &launch->operands[use->operand];
        EACH_OPERAND (other, launch) {
            if (own->access & YOKE_WRITE && other != own && other->storage == own->storage &&
                range_overlaps(other->span, own->span))
                return error_set(YOKE_ERROR_ARGUMENT,
                                 "the image '%s' is written, and overlaps '%s'; pass a copy",
                                 own->name, other->name);
        }
    }
    return YOKE_OK;
}

/* A sampler of its own may go with any image, so this tells only that none can take it. */
static yoke_status check_filters(const command *launch, const image_use *uses, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (uses[i].key.format.access == YOKE_READ && uses[i].key.format.gives_floats)
            return YOKE_OK;
    for (size_t slot = 0; slot < launch->launch.arg_count; slot++) {
        const yoke_param *param = &launch->target->info.params[slot];
        if (param->kind == YOKE_PARAM_SAMPLER &&
            *(const uint32_t *)launch->args[slot].value & YOKE_SAMPLER_LINEAR)
            return error_set(YOKE_ERROR_ARGUMENT,
                             "the sampler '%s' is linear, and the kernel reads no image as floats",
                             param->name);
    }
    return YOKE_OK;
}

/* ---- Copies ---- */

static bool is_recording(const command *launch) {
    const thread_state *state = thread_find(launch->queue->base.context);
    return state && state->recording;
}

static yoke_status write_header(const command *launch, const image *to) {
    const yoke_plugin_image *format = &to->key.format;
    yoke_plugin_flat_image header = {
        {(uint32_t)format->size[0], (uint32_t)format->size[1], (uint32_t)format->size[2]},
        (uint8_t)format->type,
        (uint8_t)format->channels,
        (uint16_t)format->sampler};
    operand start = {.storage = to->storage,
                     .span = {0, sizeof header},
                     .alignment = ROWS_ALIGNMENT,
                     .access = YOKE_WRITE};
    return command_submit(&(command){.kind = YOKE_RECORD_FILL,
                                     .name = "image header",
                                     .queue = launch->queue,
                                     .operands = &start,
                                     .count = 1,
                                     .pattern = &header,
                                     .pattern_size = sizeof header});
}

/* Copies the buffer's range to the image or, with `back`, the other way. */
static yoke_status copy_rows(const command *launch, const operand *buffer, image *picture,
                             bool back) {
    storage *own = picture->storage;
    operand ends[2];
    ends[back] =
        (operand){.storage = own, .span = {own->bytes - range_size(buffer->span), own->bytes}};
    ends[!back] = (operand){.storage = buffer->storage,
                            .span = buffer->span,
                            .alignment = picture->key.is_flat ? 0 : ROWS_ALIGNMENT,
                            .name = buffer->name};
    ends[0].access = YOKE_WRITE;
    ends[1].access = YOKE_READ;
    /* The copy makes one change. Any other that comes meanwhile leaves the image stale. */
    uint64_t changes = picture->changes + 1, losses = own->context->memory->losses;
    TRY(command_submit(&(command){.kind = YOKE_RECORD_COPY,
                                  .name = back ? "image to buffer" : "buffer to image",
                                  .queue = launch->queue,
                                  .operands = ends,
                                  .count = 2}));
    if (!is_recording(launch)) {
        picture->current_at = changes;
        picture->losses = losses;
    }
    return YOKE_OK;
}

/* A graph cannot know what will have changed, nor can yoke for memory that others may write. */
static yoke_status bring_up_to_date(const command *launch, const operand *buffer, image *picture) {
    if (image_is_current(picture) && !is_recording(launch) && !master_applies(buffer->storage))
        return YOKE_OK;
    if (picture->key.is_flat)
        TRY(write_header(launch, picture));
    return buffer->access & YOKE_READ ? copy_rows(launch, buffer, picture, false) : YOKE_OK;
}

static yoke_status submit_on(command *launch, const image_use *uses, image *const *images,
                             size_t count, yoke_status (*submit)(command *)) {
    const operand *buffers = launch->operands;
    operand operands[YOKE_MAX_PARAMS];
    memcpy(operands, buffers, launch->count * sizeof *operands);
    for (size_t i = 0; i < count; i++) {
        operand *use = &operands[uses[i].operand];
        if (!is_recording(launch))
            TRY(storage_check(use->storage, use->span, use->access, use->name));
        TRY(bring_up_to_date(launch, use, images[i]));
        use->storage = images[i]->storage;
        use->span = (range){0, use->storage->bytes};
        use->alignment = ROWS_ALIGNMENT;
        use->access |= uses[i].key.is_flat ? YOKE_READ : 0;
        launch->args[use->slot].access = use->access;
        launch->args[use->slot].length = use->storage->bytes;
    }
    command on_images = *launch;
    on_images.operands = operands;
    TRY(submit(&on_images));
    for (size_t i = 0; i < count; i++)
        if (buffers[uses[i].operand].access & YOKE_WRITE)
            TRY(copy_rows(launch, &buffers[uses[i].operand], images[i], true));
    return YOKE_OK;
}

yoke_status images_submit(command *launch, const image_use *uses, size_t count,
                          yoke_status (*submit)(command *)) {
    TRY(check_overlaps(launch, uses, count));
    TRY(check_filters(launch, uses, count));
    image *images[MAX_LAUNCH_IMAGES] = {0};
    size_t held = 0;
    yoke_status status = YOKE_OK;
    while (held < count && !status) {
        status =
            image_get(launch->operands[uses[held].operand].storage, &uses[held].key, &images[held]);
        held += !status;
    }
    if (!status)
        status = submit_on(launch, uses, images, count, submit);
    saved_error failure = {0};
    if (status)
        error_save(&failure, status);
    while (held > 0)
        storage_drop(images[--held]->storage);
    return error_restore(&failure);
}
