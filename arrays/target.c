/* What the array layer needs to know of a device. */
#include "task.h"

#include "common/words.h"
#include <string.h>

enum { DLPACK_CUDA = 2 };

/* On NVIDIA's GPUs, CUDA C builds several times as fast, and has warps. */
static bool prefers_cuda(yoke_context *context, const yoke_device_info *info) {
    yoke_setting setting = {.struct_size = sizeof setting};
    for (size_t i = 0; !yoke_context_setting(context, i, &setting); i++)
        if (strcmp(setting.key, "array_language") == 0)
            return strcmp(setting.value, "auto") == 0 ? info->dlpack_type == DLPACK_CUDA
                                                      : strcmp(setting.value, "cuda") == 0;
    return false;
}

static bool describe(call *self, target *made) {
    yoke_device_info *info = &made->info;
    info->struct_size = sizeof *info;
    if (!call_ok(self, yoke_device_describe(made->device, info)) ||
        !call_ok(self, yoke_device_queue(made->device, &made->queue)))
        return false;
    bool cuda = words_have(info->languages, "cuda"), opencl = words_have(info->languages, "opencl");
    if (!cuda && !opencl)
        return FAIL(self, YOKE_ERROR_UNSUPPORTED,
                    "arrays need a device that takes OpenCL C or CUDA C, and %s:%" PRIu32
                    " (%s) takes neither; yoke-info says what to install",
                    info->backend, info->index, info->name);
    made->cuda = cuda && (!opencl || prefers_cuda(self->engine->context, info));
    /* Vulkan's CPU driver makes vectors of a group's items, and cuts long loops short. */
    made->serial = (info->kind == YOKE_DEVICE_CPU && !words_have(info->languages, "glsl")) ||
                   info->max_group_items < GROUP_ITEMS || info->local_bytes < GROUP_LOCAL_BYTES;
    made->signals = made->cuda && !made->serial && info->dlpack_type == DLPACK_CUDA;
    made->memory = service_memory_of(made->device);
    made->units = info->compute_units ? info->compute_units : 1;
    return true;
}

target *call_target(call *self, yoke_device *device) {
    if (self->status)
        return NULL;
    for (target *each = self->engine->targets; each; each = each->next)
        if (each->device == device)
            return each;
    if (service_context_of(device) != self->engine->context)
        return FAIL(
            self, YOKE_ERROR_ARGUMENT,
            "the device belongs to another context; read the array, and make it again there");
    target found = {.device = device};
    if (!describe(self, &found))
        return NULL;
    target *made = (void *)arena_bytes(&self->engine->memory, &found, sizeof found);
    if (!made)
        return FAIL(self, YOKE_ERROR_HOST_MEMORY, "out of host memory");
    made->next = self->engine->targets;
    return self->engine->targets = made;
}

bool call_check_type(call *self, const target *place, yoke_type type) {
    if (!place)
        return false;
    if (!element_exists(type))
        call_fail(self, YOKE_ERROR_TYPE,
                  "an array holds bools, integers, float32, float64 or complex numbers, got %s",
                  yoke_type_name(type));
    else if (element_of(type)->part == YOKE_F64 && !(place->info.flags & YOKE_DEVICE_FP64))
        call_fail(self, YOKE_ERROR_UNSUPPORTED,
                  "%s:%" PRIu32 " (%s) has no doubles, so it cannot hold %s; use %s",
                  place->info.backend, place->info.index, place->info.name, yoke_type_name(type),
                  yoke_type_name(type == YOKE_F64 ? YOKE_F32 : YOKE_C64));
    return !self->status;
}

yoke_type target_default_type(const target *place, kind of) {
    if (of <= KIND_INTEGER)
        return of == KIND_BOOL ? YOKE_BOOL : YOKE_I64;
    yoke_type real = place->info.flags & YOKE_DEVICE_FP64 ? YOKE_F64 : YOKE_F32;
    return of == KIND_REAL ? real : element_complex(real);
}
