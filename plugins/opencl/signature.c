/* Reads kernels' parameters from the driver, which gives each type as it was spelled. */
#include "program.h"

static const struct {
    const char *name;
    uint32_t size;
} scalars[] = {
    [YOKE_BOOL] = {"bool", 1}, [YOKE_I8] = {"char", 1},    [YOKE_U8] = {"uchar", 1},
    [YOKE_I16] = {"short", 2}, [YOKE_U16] = {"ushort", 2}, [YOKE_I32] = {"int", 4},
    [YOKE_U32] = {"uint", 4},  [YOKE_I64] = {"long", 8},   [YOKE_U64] = {"ulong", 8},
    [YOKE_F16] = {"half", 2},  [YOKE_F32] = {"float", 4},  [YOKE_F64] = {"double", 8},
};

const char *as_written(const yoke_plugin_device *device, const char *name) {
    static const char prefix[] = "_cl_";
    size_t length = sizeof prefix - 1;
    return device->entry->is_pocl && strncmp(name, prefix, length) == 0 ? name + length : name;
}

const char *scalar_name(yoke_type type) {
    return type < COUNT_OF(scalars) ? scalars[type].name : NULL;
}

void param_set_type(yoke_param *param, yoke_type type, uint32_t width) {
    param->type = type;
    param->width = width;
    if (scalar_name(type))
        param->size = scalars[type].size * (width == 3 ? 4 : width);
    else
        param->size = type & ~YOKE_STRUCT_FLAG;
}

bool param_name_type(yoke_param *param, const char *other) {
    text name = {0};
    if (param->kind == YOKE_PARAM_LOCAL)
        text_put(&name, "local ");
    if (param->kind == YOKE_PARAM_BUFFER && param->access == YOKE_READ)
        text_put(&name, "const ");
    text_put(&name, scalar_name(param->type) ? scalar_name(param->type) : other);
    if (param->width > 1)
        text_format(&name, "%u", param->width);
    if (param->kind != YOKE_PARAM_VALUE)
        text_put(&name, "*");
    free((char *)param->type_name);
    param->type_name = name.data;
    return !name.failed;
}

bool program_reserve(yoke_plugin_program *program, size_t kernel_count) {
    program->kernels = calloc(kernel_count + 1, sizeof *program->kernels);
    program->kernel_count = program->kernels ? kernel_count : 0;
    return program->kernels != NULL;
}

bool kernel_reserve(yoke_plugin_kernel *kernel, size_t param_count) {
    kernel->params = calloc(param_count + 1, sizeof *kernel->params);
    kernel->bindings = calloc(param_count + 1, sizeof *kernel->bindings);
    if (!kernel->params || !kernel->bindings)
        return false;
    kernel->param_count = param_count;
    for (size_t i = 0; i < param_count; i++)
        kernel->params[i] = (yoke_param){.struct_size = sizeof(yoke_param), .width = 1};
    return true;
}

bool kernel_refuse(yoke_plugin_kernel *kernel, size_t index, const char *reason) {
    if (kernel->problem)
        return true;
    text problem = {0};
    text_format(&problem, "parameter '%s' %s", kernel->params[index].name, reason);
    kernel->problem = problem.data;
    return !problem.failed;
}

/* Cuts "__global const float[4]*" down to "float", in place. */
static void cut_to_element(char *spelled) {
    static const char *const qualifiers[] = {"__global ",  "__constant ", "__local ",
                                             "__private ", "const ",      "volatile "};
    for (size_t i = 0; i < COUNT_OF(qualifiers);) {
        size_t length = strlen(qualifiers[i]);
        if (strncmp(spelled, qualifiers[i++], length) == 0) {
            memmove(spelled, spelled + length, strlen(spelled + length) + 1);
            i = 0;
        }
    }
    size_t end = strcspn(spelled, "[*");
    if (spelled[end] == '*' && strchr(spelled + end + 1, '*'))
        end = (size_t)(strrchr(spelled, '*') - spelled); /* the elements are pointers */
    while (end > 0 && spelled[end - 1] == ' ')
        end--;
    spelled[end] = '\0';
}

static void match_built_in(yoke_param *param, const char *element) {
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    for (yoke_type type = YOKE_BOOL; scalar_name(type); type++) {
        size_t length = strlen(scalar_name(type));
        if (strncmp(element, scalar_name(type), length) != 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(widths); i++)
            if (strcmp(element + length, widths[i]) == 0)
                param_set_type(param, type, i ? (uint32_t)strtoul(widths[i], NULL, 10) : 1);
    }
}

/* With a kernel's name as `what`, `index` is not used. */
static cl_int query_text(cl_kernel kernel, cl_uint index, cl_uint what, char **answer) {
    bool of_kernel = what == CL_KERNEL_FUNCTION_NAME;
    size_t size = 0;
    cl_int code = of_kernel ? clGetKernelInfo(kernel, what, 0, NULL, &size)
                            : clGetKernelArgInfo(kernel, index, what, 0, NULL, &size);
    if (code != CL_SUCCESS)
        return code;
    *answer = calloc(size + 1, 1);
    if (!*answer)
        return CL_OUT_OF_HOST_MEMORY;
    return of_kernel ? clGetKernelInfo(kernel, what, size, *answer, NULL)
                     : clGetKernelArgInfo(kernel, index, what, size, *answer, NULL);
}

/* Leaves the element's type, as spelled, in type_name. */
static cl_int read_param(const yoke_plugin_device *device, yoke_plugin_kernel *kernel,
                         cl_uint index) {
    enum { TYPE_PIPE = 1 << 3 }; /* OpenCL 2.0's CL_KERNEL_ARG_TYPE_PIPE */
    yoke_param *param = &kernel->params[index];
    cl_kernel handle = kernel->handle;
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier image = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char *name = NULL, *element = NULL;
    cl_int code = query_text(handle, index, CL_KERNEL_ARG_NAME, &name);
    if (code == CL_SUCCESS)
        code = query_text(handle, index, CL_KERNEL_ARG_TYPE_NAME, &element);
    param->name = name;
    param->type_name = element;
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                                  &space, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof image,
                                  &image, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(handle, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers,
                                  &qualifiers, NULL);
    if (code != CL_SUCCESS)
        return code;

    const char *written = as_written(device, name);
    memmove(name, written, strlen(written) + 1);
    cut_to_element(element);
    if (image != CL_KERNEL_ARG_ACCESS_NONE || (qualifiers & TYPE_PIPE) ||
        strcmp(element, "sampler_t") == 0 || strcmp(element, "queue_t") == 0) {
        param->kind = YOKE_PARAM_VALUE;
        return kernel_refuse(kernel, index, NOT_PLAIN_DATA) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    }
    match_built_in(param, element);
    kernel->bindings[index].is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        param->kind = YOKE_PARAM_VALUE;
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        param->kind = YOKE_PARAM_LOCAL;
    } else {
        bool is_const =
            kernel->bindings[index].is_constant || qualifiers & CL_KERNEL_ARG_TYPE_CONST;
        param->kind = YOKE_PARAM_BUFFER;
        param->access = is_const ? YOKE_READ : YOKE_READ_WRITE;
    }
    return CL_SUCCESS;
}

static cl_int read_kernel(const yoke_plugin_device *device, yoke_plugin_kernel *kernel) {
    cl_uint count = 0;
    cl_int code = query_text(kernel->handle, 0, CL_KERNEL_FUNCTION_NAME, &kernel->name);
    if (code == CL_SUCCESS)
        code = clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (code == CL_SUCCESS && !kernel_reserve(kernel, count))
        code = CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        code = read_param(device, kernel, i);
    return code;
}

static cl_int read_kernels(const yoke_plugin_device *device, yoke_plugin_program *program) {
    cl_uint count = 0;
    cl_int code = clCreateKernelsInProgram(program->handle, 0, NULL, &count);
    if (code != CL_SUCCESS || count == 0)
        return code;
    cl_kernel *handles = calloc(count, sizeof(cl_kernel));
    code = handles && program_reserve(program, count)
               ? clCreateKernelsInProgram(program->handle, count, handles, NULL)
               : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        program->kernels[i].handle = handles[i];
    free(handles);
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        code = read_kernel(device, &program->kernels[i]);
    return code;
}

static probed_type *find_type(probed_type *types, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static bool needs_probe(const yoke_plugin_kernel *kernel, const yoke_param *param) {
    /* A struct with no name is described by its place, in brackets. */
    return !kernel->problem && param->type == YOKE_UNKNOWN &&
           strcmp(param->type_name, "void") != 0 && !strpbrk(param->type_name, "(<*");
}

static bool settle_types(yoke_plugin_kernel *kernel, probed_type *types, size_t count) {
    for (size_t i = 0; i < kernel->param_count; i++) {
        yoke_param *param = &kernel->params[i];
        const probed_type *probed = find_type(types, count, param->type_name);
        const char *reason = NULL;
        if (probed && probed->is_ambiguous)
            reason = "has a type whose name means different things in the linked sources";
        else if (probed)
            param_set_type(param, probed->type, probed->width);
        if (!reason && param->kind == YOKE_PARAM_VALUE && param->size == 0)
            reason = "has a type whose size the compiler does not tell";
        if (reason && !kernel_refuse(kernel, i, reason))
            return false;
    }
    return true;
}

static yoke_status resolve_types(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 yoke_plugin_program *program) {
    size_t room = 1, count = 0;
    for (size_t k = 0; k < program->kernel_count; k++)
        room += program->kernels[k].param_count;
    probed_type *types = calloc(room, sizeof *types);
    if (!types)
        return out_of_memory(device->host);
    for (size_t k = 0; k < program->kernel_count; k++) {
        const yoke_plugin_kernel *kernel = &program->kernels[k];
        for (const yoke_param *p = kernel->params; p < kernel->params + kernel->param_count; p++)
            if (needs_probe(kernel, p) && !find_type(types, count, p->type_name))
                types[count++] = (probed_type){.name = p->type_name, .width = 1};
    }
    yoke_status status = count ? probe_types(device, build, types, count) : YOKE_OK;
    for (size_t k = 0; k < program->kernel_count && status == YOKE_OK; k++)
        if (!settle_types(&program->kernels[k], types, count))
            status = out_of_memory(device->host);
    free(types);
    return status;
}

yoke_status signature_read(yoke_plugin_device *device, const yoke_plugin_build *build,
                           yoke_plugin_program *program) {
    cl_int code = read_kernels(device, program);
    if (code != CL_SUCCESS)
        return driver_fail(device->host, code, "read the kernels' parameters");
    yoke_status status = resolve_types(device, build, program);
    for (size_t k = 0; k < program->kernel_count && status == YOKE_OK; k++) {
        yoke_plugin_kernel *kernel = &program->kernels[k];
        for (size_t i = 0; i < kernel->param_count && status == YOKE_OK; i++)
            if (!param_name_type(&kernel->params[i], kernel->params[i].type_name))
                status = out_of_memory(device->host);
    }
    return status;
}
