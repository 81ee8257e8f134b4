/* Opens and closes a device. Each has an OpenCL context of its own, so that no driver moves
 * buffers between devices behind the core's back. */
#include "program.h"

static cl_context context_for(const device_entry *entry, cl_int *code) {
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)entry->platform, 0};
    cl_context context = clCreateContext(properties, 1, &entry->id, NULL, NULL, code);
    /* The loader refuses a platform that it did not find itself (see environment.c). With none
     * named, it goes by the device. */
    return context ? context : clCreateContext(NULL, 1, &entry->id, NULL, NULL, code);
}

/* Copies within a buffer twice, with other data each time. A driver that works on its own copy of
 * the host's memory gets the second round wrong, if not the first. */
static bool copies_in_place(cl_context context, cl_command_queue queue) {
    enum { HALF = 32 };
    _Alignas(16) unsigned char storage[1 + 2 * HALF] = {0};
    unsigned char *bytes = storage + 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   sizeof storage - 1, bytes, NULL);
    if (!buffer)
        return false;
    bool works = true;
    for (int round = 1; round <= 2 && works; round++) {
        memset(bytes, round, HALF);
        works = clEnqueueCopyBuffer(queue, buffer, buffer, 0, HALF, HALF, 0, NULL, NULL) ==
                    CL_SUCCESS &&
                clFinish(queue) == CL_SUCCESS && bytes[HALF] == round &&
                bytes[2 * HALF - 1] == round;
    }
    clReleaseMemObject(buffer);
    return works;
}

bool device_works_in_place(const device_entry *entry) {
    cl_context context = context_for(entry, NULL);
    if (!context)
        return false;
    cl_command_queue queue = clCreateCommandQueue(context, entry->id, 0, NULL);
    bool works = queue && copies_in_place(context, queue);
    if (queue)
        clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return works;
}

yoke_status device_open(yoke_plugin_backend *backend, size_t index, yoke_plugin_device **device) {
    yoke_plugin_device *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(backend->host);
    made->host = backend->host;
    made->entry = &backend->entries[index];
    made->info = &backend->infos[index];
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->turn_lock, NULL);
    /* On these two kinds of device, a sub-buffer is known to be an offset into its buffer. */
    made->takes_turns =
        !made->entry->is_nvidia && !(made->info->flags & YOKE_DEVICE_SHARES_HOST_MEMORY);

    cl_int code = CL_SUCCESS;
    signals_enter();
    made->context = context_for(made->entry, &code);
    if (code == CL_SUCCESS)
        made->uploads = clCreateCommandQueue(made->context, made->entry->id, 0, &code);
    if (code == CL_SUCCESS)
        made->downloads = clCreateCommandQueue(made->context, made->entry->id, 0, &code);
    signals_leave();
    if (code != CL_SUCCESS) {
        device_close(made);
        return driver_check(backend->host, code, "open the device");
    }
    *device = made;
    return YOKE_OK;
}

void device_close(yoke_plugin_device *device) {
    matmul_close(device);
    programs_forget(device);
    for (size_t i = 0; i < SAMPLER_LIMIT; i++)
        if (device->samplers[i])
            clReleaseSampler(device->samplers[i]);
    if (device->uploads)
        clReleaseCommandQueue(device->uploads);
    if (device->downloads)
        clReleaseCommandQueue(device->downloads);
    if (device->context)
        clReleaseContext(device->context);
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->turn_lock);
    free(device);
}
