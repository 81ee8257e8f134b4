/* OpenCL's error codes as yoke's statuses and messages. */
#include "opencl.h"

#define NAMED(code)                                                                                \
    { code, #code }

static const struct {
    cl_int code;
    const char *name;
} names[] = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_LINKER_NOT_AVAILABLE),
    NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_GLOBAL_OFFSET),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};

const char *code_name(cl_int code) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].code == code)
            return names[i].name;
    return "driver error";
}

yoke_status driver_check(const yoke_host *host, cl_int code, const char *action) {
    if (code == CL_SUCCESS)
        return YOKE_OK;
    yoke_status status = YOKE_ERROR_DEVICE;
    if (code == CL_OUT_OF_HOST_MEMORY)
        status = YOKE_ERROR_HOST_MEMORY;
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        status = YOKE_ERROR_DEVICE_MEMORY;
    return yoke_plugin_fail(host, status, code, "opencl: cannot %s: %s (%d)", action,
                            code_name(code), code);
}

/* OpenCL has no code for a lost device, so this tries the smallest of commands on it. */
static bool still_works(yoke_plugin_device *device) {
    cl_uint word = 0;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, sizeof word, NULL, &code);
    if (code == CL_SUCCESS) {
        code = clEnqueueReadBuffer(device->downloads, buffer, CL_TRUE, 0, sizeof word, &word, 0,
                                   NULL, NULL);
        clReleaseMemObject(buffer);
    }
    return code == CL_SUCCESS || code == CL_OUT_OF_HOST_MEMORY;
}

yoke_status command_check(yoke_plugin_device *device, cl_int code, const char *action) {
    if (code == CL_SUCCESS || code == CL_MEM_OBJECT_ALLOCATION_FAILURE || still_works(device))
        return driver_check(device->host, code, action);
    return yoke_plugin_fail(device->host, YOKE_ERROR_DEVICE_LOST, code,
                            "opencl: cannot %s: %s (%d), and %s takes no more work. A kernel may "
                            "have gone out of bounds: `synchronous = on` names it",
                            action, code_name(code), code, device->info->name);
}
