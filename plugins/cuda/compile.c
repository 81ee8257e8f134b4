/* Turns sources of each language into a blob. All but a fatbin end as a cubin for the device, so
 * that loading a cached blob starts no compiler. */
#include "blob.h"
#include "image.h"
#include "jit.h"

#include <stdlib.h>

/* The newest PTX that a driver is sure to take: each CUDA release adds one minor version, but for
 * 12.6, which added none. */
static int newest_ptx(int cuda_version) {
    int major = cuda_version / 1000;
    int minor = cuda_version % 1000 / 10;
    return major > 12 ? 90 : 80 + minor - (minor >= 6);
}

static yoke_status compile_opencl(yoke_plugin_device *device, const yoke_plugin_build *build) {
    clc_target target = {.sm = device->sm, .ptx = newest_ptx(device->backend->version)};
    char *ptx = NULL;
    yoke_status status = clc_compile(device->host, &device->backend->clc, target, build, &ptx);
    if (status == YOKE_OK) {
        jit_input input = {CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, build->sources[0]->name};
        status = jit_link(device, build, &input, 1);
    }
    free(ptx);
    return status;
}

typedef struct native_build {
    yoke_plugin_device *device;
    const yoke_plugin_build *build;
    jit_input *inputs;      /* one per source, */
    nvrtc_output *compiled; /* as are these */
    signature_list kernels;
    bool has_binary;
    bool has_cuda;
} native_build;

static yoke_status add_cuda(native_build *native, size_t index) {
    static const char *const none[] = {NULL};
    const yoke_plugin_build *build = native->build;
    nvrtc_job job = {
        .host = native->device->host,
        .build = build,
        .source = build->sources[index],
        /* An expression is an error in a source that lacks its template. */
        .name_expressions = native->has_cuda ? none : build->name_expressions,
        .sm = native->device->sm,
    };
    native->has_cuda = true;
    nvrtc_output *output = &native->compiled[index];
    yoke_status status =
        nvrtc_compile(&native->device->backend->nvrtc, &job, output, &native->kernels);
    if (status != YOKE_OK)
        return status;
    size_t length = strlen(output->ptx);
    native->inputs[index] =
        output->cubin
            ? (jit_input){CU_JIT_INPUT_CUBIN, output->cubin, output->cubin_size, job.source->name}
            : (jit_input){CU_JIT_INPUT_PTX, output->ptx, length + 1, job.source->name};
    return build->emit(build, YOKE_OUTPUT_CODE, output->ptx, length);
}

static yoke_status add_ptx(native_build *native, size_t index) {
    const yoke_host *host = native->device->host;
    const yoke_plugin_source *source = native->build->sources[index];
    size_t length = strlen(source->data);
    if (image_identify(source->data, source->size) != IMAGE_UNKNOWN)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is compiled code, not PTX text: give it the language 'cubin'",
                                source->name);
    yoke_status status = ptx_read_kernels(source->data, &native->kernels);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return out_of_memory(host);
    if (status != YOKE_OK)
        return yoke_plugin_fail(host, status, 0,
                                "%s: parameter %zu of kernel '%s' is not of the form "
                                "`.param .TYPE name`, followed by ',' or ')'",
                                source->name,
                                native->kernels.items[native->kernels.count - 1].param_count + 1,
                                native->kernels.items[native->kernels.count - 1].entry);
    native->inputs[index] = (jit_input){CU_JIT_INPUT_PTX, source->data, length + 1, source->name};
    return native->build->emit(native->build, YOKE_OUTPUT_CODE, source->data, length);
}

static yoke_status add_binary(native_build *native, size_t index) {
    static const CUjitInputType types[] = {[IMAGE_CUBIN] = CU_JIT_INPUT_CUBIN,
                                           [IMAGE_FATBIN] = CU_JIT_INPUT_FATBINARY,
                                           [IMAGE_OBJECT] = CU_JIT_INPUT_OBJECT,
                                           [IMAGE_LIBRARY] = CU_JIT_INPUT_LIBRARY};
    const yoke_plugin_source *source = native->build->sources[index];
    image_kind kind = image_identify(source->data, source->size);
    if (kind == IMAGE_UNKNOWN || kind == IMAGE_TRUNCATED)
        return yoke_plugin_fail(native->device->host, YOKE_ERROR_BUILD, 0,
                                kind == IMAGE_UNKNOWN
                                    ? "%s (%zu bytes) is no cubin or fatbin: make one with nvcc "
                                      "-cubin or -fatbin"
                                    : "%s is cut short: its header describes more than its %zu "
                                      "bytes",
                                source->name, source->size);
    native->has_binary = true;
    native->inputs[index] = (jit_input){types[kind], source->data, source->size, source->name};
    return YOKE_OK;
}

static yoke_status add_source(native_build *native, size_t index) {
    const yoke_plugin_source *source = native->build->sources[index];
    if (is_language(source, "cuda"))
        return add_cuda(native, index);
    if (is_language(source, "ptx"))
        return add_ptx(native, index);
    if (is_language(source, "cubin"))
        return add_binary(native, index);
    return yoke_plugin_fail(native->device->host, YOKE_ERROR_BUILD, 0,
                            "%s: cuda links CUDA C, PTX and cubins, but not the language '%s'",
                            source->name, source->language);
}

static yoke_status compile_native(native_build *native) {
    const yoke_plugin_build *build = native->build;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < build->source_count && status == YOKE_OK; i++)
        status = add_source(native, i);
    if (status == YOKE_OK)
        status = blob_emit_head(build, &native->kernels, native->has_binary);
    if (status != YOKE_OK)
        return status;
    const jit_input *first = &native->inputs[0];
    bool loadable = first->type == CU_JIT_INPUT_CUBIN || first->type == CU_JIT_INPUT_FATBINARY;
    if (loadable && !(build->flags & YOKE_BUILD_LINK))
        return build->emit(build, YOKE_OUTPUT_BLOB, first->data, first->size);
    return jit_link(native->device, build, native->inputs, build->source_count);
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    if (build->source_count == 1 && is_language(build->sources[0], "opencl"))
        return compile_opencl(device, build);

    native_build native = {
        .device = device,
        .build = build,
        .inputs = calloc(build->source_count, sizeof *native.inputs),
        .compiled = calloc(build->source_count, sizeof *native.compiled),
    };
    yoke_status status =
        native.inputs && native.compiled ? compile_native(&native) : out_of_memory(device->host);
    for (size_t i = 0; native.compiled && i < build->source_count; i++) {
        free(native.compiled[i].ptx);
        free(native.compiled[i].cubin);
    }
    signatures_free(&native.kernels);
    free(native.compiled);
    free(native.inputs);
    return status;
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    return strcmp(language, "opencl") == 0 ? device->backend->clc.id : device->backend->native_id;
}
