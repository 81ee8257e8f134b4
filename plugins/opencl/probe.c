/* Drivers report a typedef or a struct by its name alone. A kernel added to the user's source, in a
 * build of its own, has the compiler say what the name stands for. */
#include "program.h"

enum { WIDTH_UNIT = 256 };

/* Per type, the kernel writes: a scalar's yoke_type plus WIDTH_UNIT times the width, or else 0;
 * the size of a struct or a union, or else 0. */
typedef struct answer {
    cl_uint number;
    cl_uint record_size;
} answer;

static void add_tests(text *to, yoke_type type, const char *name) {
    static const unsigned widths[] = {2, 3, 4, 8, 16};
    const char *scalar = opencl_c_scalar_name(type);
    const char *test = "__builtin_types_compatible_p";
    /* Without cl_khr_fp16, half is a type only behind a pointer, and has no vectors. */
    const char *star = type == YOKE_F16 ? "*" : "";
    text_put(to, type == YOKE_F64 ? "#ifdef cl_khr_fp64\n" : "");
    text_add(to, "%s(%s%s, %s%s) ? %u :\n", test, name, star, scalar, star, type + WIDTH_UNIT);
    text_put(to, type == YOKE_F16 ? "#ifdef cl_khr_fp16\n" : "");
    for (size_t i = 0; i < COUNT_OF(widths) && type != YOKE_BOOL; i++)
        text_add(to, "%s(%s, %s%u) ? %u :\n", test, name, scalar, widths[i],
                 type + WIDTH_UNIT * widths[i]);
    text_put(to, type == YOKE_F16 || type == YOKE_F64 ? "#endif\n" : "");
}

static void add_kernel(text *to, const probed_type *types, size_t count) {
    text_put(to, "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
                 "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n");
    /* The source may have given a built-in type's name to a macro: #define float double. */
    for (yoke_type type = YOKE_BOOL; opencl_c_scalar_name(type); type++)
        text_add(to, "#undef %s\n", opencl_c_scalar_name(type));
    text_put(to, "__kernel void yoke_probe(__global unsigned int *yoke_answers) {\n");
    for (size_t i = 0; i < count; i++) {
        const char *name = types[i].name;
        text_add(to, "yoke_answers[%zu] =\n", 2 * i);
        for (yoke_type type = YOKE_BOOL; opencl_c_scalar_name(type); type++)
            add_tests(to, type, name);
        /* The classes of structs and unions are 12 and 13. */
        text_add(to,
                 "0;\nyoke_answers[%zu] =\n"
                 "__builtin_classify_type(*(__global %s *)0) / 2 == 6 ? sizeof(%s) : 0;\n",
                 2 * i + 1, name, name);
    }
    text_put(to, "}\n");
}

static cl_int run_kernel(yoke_plugin_device *device, cl_program program, answer *answers,
                         size_t count) {
    const size_t one = 1, bytes = count * sizeof *answers;
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "yoke_probe", &code);
    if (code != CL_SUCCESS)
        return code;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_WRITE_ONLY, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(device->uploads, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code =
            clEnqueueReadBuffer(device->uploads, buffer, CL_TRUE, 0, bytes, answers, 0, NULL, NULL);
    if (buffer)
        clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    return code;
}

static void record(probed_type *probed, answer given) {
    yoke_type type = given.record_size ? YOKE_STRUCT(given.record_size) : given.number % WIDTH_UNIT;
    uint32_t width = given.number ? given.number / WIDTH_UNIT : 1;
    if (probed->type != YOKE_UNKNOWN && (probed->type != type || probed->width != width))
        probed->is_ambiguous = true;
    probed->type = type;
    probed->width = width;
}

/* YOKE_ERROR_BUILD if the source at `index` does not know the size of one of the types. */
static yoke_status ask(yoke_plugin_device *device, const yoke_plugin_build *build, size_t index,
                       probed_type *types, size_t count) {
    text kernel = {0};
    add_kernel(&kernel, types, count);
    answer *answers = calloc(count, sizeof *answers);
    cl_program program = NULL;
    yoke_status status = answers && !kernel.failed
                             ? source_build(device, build, index, kernel.data, &program)
                             : host_out_of_memory(device->host);
    if (status == YOKE_OK) {
        cl_int code = run_kernel(device, program, answers, count);
        clReleaseProgram(program);
        if (code != CL_SUCCESS)
            status = command_fail(device, code, "ask for the types of a kernel's parameters");
    }
    for (size_t i = 0; i < count && status == YOKE_OK; i++)
        record(&types[i], answers[i]);
    free(answers);
    free(kernel.data);
    return status;
}

yoke_status probe_types(yoke_plugin_device *device, const yoke_plugin_build *build,
                        probed_type *types, size_t count) {
    for (size_t index = 0; index < build->source_count; index++) {
        yoke_status status = ask(device, build, index, types, count);
        bool asks_singly = status == YOKE_ERROR_BUILD && count > 1;
        for (size_t i = 0; asks_singly && i < count; i++) {
            status = ask(device, build, index, &types[i], 1);
            asks_singly = status == YOKE_OK || status == YOKE_ERROR_BUILD;
        }
        if (status != YOKE_OK && status != YOKE_ERROR_BUILD)
            return status;
    }
    return YOKE_OK;
}
