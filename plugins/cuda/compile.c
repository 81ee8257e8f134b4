/* Builds a program: runs the compiler of each source's language, and then the driver's linker. All
 * but a fatbin end as a cubin for the device, so that loading a cached program starts no compiler.
 */
#include "binary.h"
#include "jit.h"

#include "compilers/nvrtc/ptx.h"

typedef struct program_build {
    yoke_plugin_device *device;
    const yoke_plugin_build *build;
    compiler_output output;
    jit_input *inputs; /* one for each source */
    arena pool;        /* holds them, and the code that compilers made */
    bool has_cuda;
} program_build;

/* The newest PTX that a driver is sure to take: each CUDA release adds one minor version, but for
 * 12.6, which added none. */
static int newest_ptx(int cuda_version) {
    int major = cuda_version / 1000;
    int minor = cuda_version % 1000 / 10;
    return major > 12 ? 90 : 80 + minor - (minor >= 6);
}

/* Moves the code that a compiler has just made to `input`. */
static yoke_status take_code(program_build *work, jit_input *input) {
    text *code = &work->output.code;
    bool is_cubin = binary_identify(code->data, code->size) == BINARY_CUBIN;
    input->type = is_cubin ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_PTX;
    input->size = code->size;
    input->data = arena_take(&work->pool, code);
    return input->data ? YOKE_OK : host_out_of_memory(work->device->host);
}

static yoke_status add_opencl(program_build *work, jit_input *input) {
    const yoke_plugin_backend *backend = work->device->backend;
    opencl_ptx_target target = {&backend->opencl, work->device->sm, newest_ptx(backend->version)};
    yoke_status status = opencl_ptx_compile(backend->host, &target, work->build, &work->output);
    return status == YOKE_OK ? take_code(work, input) : status;
}

static yoke_status add_cuda(program_build *work, size_t index, jit_input *input) {
    static const char *const none[] = {NULL};
    yoke_plugin_build one = *work->build;
    one.sources += index;
    /* An expression is an error in a source that lacks its template. */
    one.name_expressions = work->has_cuda ? none : one.name_expressions;
    work->has_cuda = true;
    nvrtc_target target = {&work->device->backend->nvrtc, work->device->sm};
    yoke_status status = nvrtc_compile(work->device->host, &target, &one, &work->output);
    return status == YOKE_OK ? take_code(work, input) : status;
}

static yoke_status add_ptx(program_build *work, const yoke_plugin_source *source,
                           jit_input *input) {
    const yoke_host *host = work->device->host;
    signature_list *kernels = &work->output.kernels;
    if (binary_identify(source->data, source->size) != BINARY_UNKNOWN)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s is compiled code, not PTX text: give it the language 'cubin'",
                                source->name);
    yoke_status status = ptx_read_kernels(source->data, kernels);
    if (status == YOKE_ERROR_HOST_MEMORY)
        return host_out_of_memory(host);
    if (status != YOKE_OK)
        return yoke_plugin_fail(host, status, 0,
                                "%s: parameter %zu of kernel '%s' is not of the form "
                                "`.param .TYPE name`, followed by ',' or ')'",
                                source->name, kernels->items[kernels->count - 1].param_count + 1,
                                kernels->items[kernels->count - 1].entry);
    *input = (jit_input){.type = CU_JIT_INPUT_PTX,
                         .data = source->data,
                         .size = strlen(source->data) + 1,
                         .name = source->name};
    text_put(&work->output.listing, source->data);
    return YOKE_OK;
}

static yoke_status add_binary(program_build *work, const yoke_plugin_source *source,
                              jit_input *input) {
    static const CUjitInputType types[] = {[BINARY_CUBIN] = CU_JIT_INPUT_CUBIN,
                                           [BINARY_FATBIN] = CU_JIT_INPUT_FATBINARY,
                                           [BINARY_OBJECT] = CU_JIT_INPUT_OBJECT,
                                           [BINARY_LIBRARY] = CU_JIT_INPUT_LIBRARY};
    binary_kind kind = binary_identify(source->data, source->size);
    if (kind == BINARY_UNKNOWN || kind == BINARY_TRUNCATED)
        return yoke_plugin_fail(work->device->host, YOKE_ERROR_BUILD, 0,
                                kind == BINARY_UNKNOWN
                                    ? "%s (%zu bytes) is no cubin or fatbin: make one with nvcc "
                                      "-cubin or -fatbin"
                                    : "%s is cut short: its header describes more than its %zu "
                                      "bytes",
                                source->name, source->size);
    work->output.kernels.note = NOTE_HAS_UNLISTED_KERNELS;
    *input = (jit_input){
        .type = types[kind], .data = source->data, .size = source->size, .name = source->name};
    return YOKE_OK;
}

static yoke_status add_source(program_build *work, size_t index) {
    const yoke_plugin_source *source = work->build->sources[index];
    jit_input *input = &work->inputs[index];
    input->name = source->name;
    if (is_language(source, "opencl") && work->build->source_count == 1)
        return add_opencl(work, input);
    if (is_language(source, "cuda"))
        return add_cuda(work, index, input);
    if (is_language(source, "ptx"))
        return add_ptx(work, source, input);
    if (is_language(source, "cubin"))
        return add_binary(work, source, input);
    return yoke_plugin_fail(work->device->host, YOKE_ERROR_BUILD, 0,
                            "%s: cuda links CUDA C, PTX and cubins, but not the language '%s'",
                            source->name, source->language);
}

static yoke_status link_inputs(program_build *work) {
    const jit_input *first = &work->inputs[0];
    bool is_loadable = first->type == CU_JIT_INPUT_CUBIN || first->type == CU_JIT_INPUT_FATBINARY;
    if (!is_loadable || (work->build->flags & YOKE_BUILD_LINK))
        return jit_link(work->device, work->build, work->inputs, &work->output);
    text_append(&work->output.code, first->data, first->size);
    return YOKE_OK;
}

yoke_status program_compile(yoke_plugin_device *device, const yoke_plugin_build *build) {
    program_build work = {.device = device, .build = build};
    work.inputs = arena_array(&work.pool, build->source_count, sizeof *work.inputs);
    if (!work.inputs)
        return host_out_of_memory(device->host);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < build->source_count && status == YOKE_OK; i++)
        status = add_source(&work, i);
    if (status == YOKE_OK && !is_language(build->sources[0], "opencl") &&
        !ptx_read_traits(text_string(&work.output.listing), &work.output.kernels))
        status = host_out_of_memory(device->host);
    if (status == YOKE_OK)
        status = link_inputs(&work);
    arena_free(&work.pool);
    return compiler_output_emit(device->host, build, &work.output, status);
}

const char *program_compiler_id(yoke_plugin_device *device, const char *language) {
    const yoke_plugin_backend *backend = device->backend;
    return strcmp(language, "opencl") == 0 ? backend->opencl.id.text : backend->native_id.text;
}
