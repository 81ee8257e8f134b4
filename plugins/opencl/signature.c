/* Reads kernels' parameters from the driver, which gives each type as it was spelled. */
#include "program.h"

#include "common/layout.h"
#include "common/span.h"
#include "compilers/opencl_text/traits.h"

const char *as_written(const yoke_plugin_device *device, const char *name) {
    static const char prefix[] = "_cl_";
    return device->entry->is_pocl && text_starts(name, prefix) ? name + strlen(prefix) : name;
}

/* Cuts "__global const float[4]*" down to "float", in place. */
static char *cut_to_element(char *spelled) {
    static const char qualifiers[] = "__global __constant __local __private __read_only "
                                     "__write_only __read_write const volatile";
    for (char *space; (space = strchr(spelled, ' ')) &&
                      span_is_one_of(span_between(spelled, space), qualifiers);)
        spelled = space + 1;
    size_t end = strcspn(spelled, "[*");
    if (spelled[end] == '*' && strchr(spelled + end + 1, '*'))
        end = (size_t)(strrchr(spelled, '*') - spelled); /* the elements are pointers */
    while (end > 0 && spelled[end - 1] == ' ')
        end--;
    spelled[end] = '\0';
    return spelled;
}

/* Asks for a string about parameter `index` or, with CL_KERNEL_FUNCTION_NAME, about the kernel. */
static cl_int query_text(arena *pool, cl_kernel kernel, cl_uint index, cl_uint what,
                         char **answer) {
    bool of_kernel = what == CL_KERNEL_FUNCTION_NAME;
    size_t size = 0;
    cl_int code = of_kernel ? clGetKernelInfo(kernel, what, 0, NULL, &size)
                            : clGetKernelArgInfo(kernel, index, what, 0, NULL, &size);
    if (code != CL_SUCCESS)
        return code;
    *answer = arena_array(pool, size + 1, 1);
    if (!*answer)
        return CL_OUT_OF_HOST_MEMORY;
    return of_kernel ? clGetKernelInfo(kernel, what, size, *answer, NULL)
                     : clGetKernelArgInfo(kernel, index, what, size, *answer, NULL);
}

/* Leaves the element's type, as spelled, in type_name. */
static cl_int add_param(const yoke_plugin_device *device, cl_kernel handle, cl_uint index,
                        signature_list *list, signature *kernel) {
    enum { TYPE_PIPE = 1 << 3 }; /* OpenCL 2.0's CL_KERNEL_ARG_TYPE_PIPE */
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_access_qualifier image = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char *name = NULL, *element = NULL;
    cl_int code = query_text(&list->pool, handle, index, CL_KERNEL_ARG_NAME, &name);
    if (code == CL_SUCCESS)
        code = query_text(&list->pool, handle, index, CL_KERNEL_ARG_TYPE_NAME, &element);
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

    element = cut_to_element(element);
    yoke_param param = {.name = as_written(device, name),
                        .type_name = element,
                        .kind = YOKE_PARAM_VALUE,
                        .width = 1};
    bool is_image = opencl_c_match_image(&param, element, image != CL_KERNEL_ARG_ACCESS_READ_ONLY);
    bool is_data = !is_image && image == CL_KERNEL_ARG_ACCESS_NONE && !(qualifiers & TYPE_PIPE) &&
                   strcmp(element, "queue_t") != 0;
    if (is_data)
        opencl_c_match_type(&param, element);
    if (is_data && space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        param.kind = YOKE_PARAM_LOCAL;
    } else if (is_data && space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        bool is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
        bool only_reads = is_constant || qualifiers & CL_KERNEL_ARG_TYPE_CONST;
        param.kind = YOKE_PARAM_BUFFER;
        param.access = only_reads ? YOKE_READ : YOKE_READ_WRITE;
        param.flags = is_constant ? OPENCL_C_PARAM_CONSTANT : 0;
    }
    bool added = signatures_add_param(list, kernel, &param) &&
                 (is_data || is_image || opencl_c_refuse(list, kernel, index, OPENCL_C_NOT_DATA));
    return added ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int add_kernel(const yoke_plugin_device *device, cl_kernel handle, signature_list *list) {
    cl_uint count = 0;
    char *name = NULL;
    cl_int code = query_text(&list->pool, handle, 0, CL_KERNEL_FUNCTION_NAME, &name);
    if (code != CL_SUCCESS)
        return code;
    signature *kernel = signatures_add(list, name, strlen(name));
    if (!kernel)
        return CL_OUT_OF_HOST_MEMORY;
    kernel->name = as_written(device, name);
    code = clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (cl_uint i = 0; i < count && code == CL_SUCCESS; i++)
        code = add_param(device, handle, i, list, kernel);
    return code;
}

static cl_int add_kernels(const yoke_plugin_device *device, cl_program program,
                          signature_list *list) {
    cl_uint count = 0;
    cl_int code = clCreateKernelsInProgram(program, 0, NULL, &count);
    if (code != CL_SUCCESS || count == 0)
        return code;
    cl_kernel *handles = arena_array(&list->pool, count, sizeof(cl_kernel));
    code =
        handles ? clCreateKernelsInProgram(program, count, handles, NULL) : CL_OUT_OF_HOST_MEMORY;
    if (code != CL_SUCCESS)
        return code;
    for (cl_uint i = 0; i < count; i++) {
        if (code == CL_SUCCESS)
            code = add_kernel(device, handles[i], list);
        clReleaseKernel(handles[i]);
    }
    return code;
}

static probed_type *find_type(probed_type *types, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static bool needs_probe(const signature *kernel, const yoke_param *param) {
    /* A struct with no name is described by its place, in brackets. */
    return !kernel->problem && param->kind <= YOKE_PARAM_LOCAL && param->type == YOKE_UNKNOWN &&
           strcmp(param->type_name, "void") != 0 && !strpbrk(param->type_name, "(<*");
}

static bool settle_types(signature_list *list, signature *kernel, probed_type *types,
                         size_t count) {
    for (size_t i = 0; i < kernel->param_count; i++) {
        yoke_param *param = &kernel->params[i];
        const probed_type *probed = find_type(types, count, param->type_name);
        const char *reason = NULL;
        if (probed && probed->is_ambiguous)
            reason = "has a type whose name means different things in the linked sources";
        else if (probed)
            opencl_c_set_type(param, probed->type, probed->width);
        if (probed && !reason && !layout_copy(&list->pool, probed->layout, &param->layout))
            return false;
        if (!reason && param->kind == YOKE_PARAM_VALUE && param->size == 0)
            reason = "has a type whose size the compiler does not tell";
        if (reason && !opencl_c_refuse(list, kernel, i, reason))
            return false;
    }
    return true;
}

static yoke_status resolve_types(yoke_plugin_device *device, const yoke_plugin_build *build,
                                 signature_list *list) {
    size_t room = 1, count = 0;
    for (size_t k = 0; k < list->count; k++)
        room += list->items[k].param_count;
    arena scratch = {0};
    probed_type *types = arena_array(&scratch, room, sizeof *types);
    if (!types)
        return host_out_of_memory(device->host);
    for (size_t k = 0; k < list->count; k++) {
        const signature *kernel = &list->items[k];
        for (const yoke_param *p = kernel->params; p < kernel->params + kernel->param_count; p++)
            if (needs_probe(kernel, p) && !find_type(types, count, p->type_name))
                types[count++] = (probed_type){.name = p->type_name, .width = 1};
    }
    yoke_status status = count ? probe_types(device, build, &scratch, types, count) : YOKE_OK;
    for (size_t k = 0; k < list->count && status == YOKE_OK; k++)
        if (!settle_types(list, &list->items[k], types, count))
            status = host_out_of_memory(device->host);
    arena_free(&scratch);
    return status;
}

yoke_status signatures_query(yoke_plugin_device *device, const yoke_plugin_build *build,
                             cl_program handle, signature_list *list) {
    cl_int code = add_kernels(device, handle, list);
    if (code != CL_SUCCESS)
        return driver_check(device->host, code, "read the kernels' parameters");
    uint32_t alignment = build_alignment(build);
    yoke_status status = traits_find(build, list, TRAITS_ALL) ? resolve_types(device, build, list)
                                                              : host_out_of_memory(device->host);
    for (size_t k = 0; k < list->count; k++) {
        for (size_t i = 0; i < list->items[k].param_count && status == YOKE_OK; i++) {
            yoke_param *param = &list->items[k].params[i];
            param->alignment = param->kind == YOKE_PARAM_BUFFER ? alignment : 0;
            if (!opencl_c_name_type(&list->pool, param, param->type_name))
                status = host_out_of_memory(device->host);
        }
    }
    return status;
}
