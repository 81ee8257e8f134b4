/* A module's global variable as a buffer. */
#include "memory/buffer.h"
#include "program/kernel.h"

static yoke_status wrap_global(yoke_program *self, yoke_device *device, const char *name,
                               yoke_type type, yoke_buffer **buffer) {
    void *pointer;
    uint64_t bytes;
    TRY(program_find_global(self, device, name, &pointer, &bytes));
    size_t element = yoke_type_size(type);
    if (element == 0 || bytes % element != 0)
        return error_set(YOKE_ERROR_ARGUMENT,
                         "the global '%s' has %llu bytes, which is no whole number of %s elements",
                         name, (unsigned long long)bytes, yoke_type_name(type));
    TRY(buffer_over_device(device, pointer, bytes, type, buffer));
    program_hold((object *)self);
    (*buffer)->storage->program = (object *)self;
    return YOKE_OK;
}

yoke_status yoke_program_global(yoke_program *program, yoke_device *device, const char *name,
                                yoke_type type, yoke_buffer **buffer) {
    if (!name || !buffer)
        return error_null(name ? "buffer" : "name");
    TRY(program_enter(program, &device, __func__));
    return program_leave(program, wrap_global(program, device, name, type, buffer));
}
