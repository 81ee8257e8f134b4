#include "launch.h"

#include "sanitize/sanitize.h"
#include <sys/mman.h>

worker *worker_create(yoke_plugin_device *device, size_t index) {
    /* Mapped, so that shared memory that is never used takes none. */
    worker *self =
        mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (self == MAP_FAILED)
        return NULL;
    self->device = device;
    self->index = index;
    self->module.services = &services;
    self->module.dynamic_shared = self->dynamic_shared;
    return self;
}

void worker_destroy(worker *self) {
    if (!self)
        return;
    block_free(&self->block);
    munmap(self, sizeof *self);
}

/* A launch that runs here must not be too large for a GPU. */
static yoke_status check_grid(const yoke_host *host, const yoke_plugin_launch *request) {
    static const uint64_t most[] = {INT32_MAX, UINT16_MAX, UINT16_MAX};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t groups = request->size[axis] / request->group[axis];
        if (groups > most[axis])
            return yoke_plugin_fail(host, YOKE_ERROR_ARGUMENT, 0,
                                    "%s: %" PRIu64 " items in groups of %" PRIu64 " make %" PRIu64
                                    " groups in %c, where CUDA takes %" PRIu64,
                                    request->kernel->info->name, request->size[axis],
                                    request->group[axis], groups, "xyz"[axis], most[axis]);
    }
    return YOKE_OK;
}

/* Room for a value, wherever the one before it ended. */
static size_t room_for(const yoke_plugin_arg *arg) {
    return arg->kind == YOKE_PARAM_VALUE ? arg->length + MEMORY_ALIGNMENT : 0;
}

/* A type's size is a multiple of its alignment, so the size tells how much could be needed. */
static unsigned char *align_value(unsigned char *at, uint64_t size) {
    uintptr_t alignment = size % MEMORY_ALIGNMENT ? size & -size : MEMORY_ALIGNMENT;
    return at + (-(uintptr_t)at & (alignment - 1));
}

static void copy_args(launch *self, const yoke_plugin_launch *request) {
    self->args = (launch_arg *)(self + 1);
    self->values = (void **)(self->args + self->arg_count);
    unsigned char *room = (unsigned char *)(self->values + self->arg_count);
    for (uint32_t i = 0; i < self->arg_count; i++) {
        const yoke_plugin_arg *given = &request->args[i];
        launch_arg *arg = &self->args[i];
        *arg = (launch_arg){.length = given->length,
                            .is_buffer = given->kind == YOKE_PARAM_BUFFER,
                            .is_writable = given->access & YOKE_WRITE};
        if (arg->is_buffer) {
            arg->pointer = arg->data = given->memory ? given->memory->data + given->offset : NULL;
            self->values[i] = &arg->pointer;
        } else {
            arg->data = align_value(room, given->length);
            self->values[i] = memcpy(arg->data, given->value, given->length);
            room = arg->data + given->length;
        }
    }
}

yoke_status launch_create(yoke_plugin_device *device, const yoke_plugin_launch *request,
                          launch **made) {
    yoke_status status = check_grid(device->host, request);
    if (status != YOKE_OK)
        return status;
    size_t size = sizeof(launch) + request->arg_count * (sizeof(launch_arg) + sizeof(void *));
    for (uint32_t i = 0; i < request->arg_count; i++)
        size += room_for(&request->args[i]);
    launch *self = *made = malloc(size);
    if (!self)
        return host_out_of_memory(device->host);
    *self = (launch){.device = device,
                     .kernel = request->kernel,
                     .dims = request->dims,
                     .arg_count = request->arg_count,
                     .block_count = 1,
                     .shared_bytes = request->shared_bytes,
                     .size = size,
                     .failed_block = NO_BLOCK};
    for (int axis = 0; axis < 3; axis++) {
        self->block[axis] = (unsigned)request->group[axis];
        self->grid[axis] = (unsigned)(request->size[axis] / request->group[axis]);
        self->block_count *= self->grid[axis];
    }
    copy_args(self, request);
    return YOKE_OK;
}

uint64_t launch_next_step(launch *self) {
    bool is_sanitized = self->kernel->program->sanitized != NULL;
    switch (self->step) {
    case STEP_NEW:
        self->step = is_sanitized ? STEP_PREPARE : STEP_BLOCKS;
        return is_sanitized ? 1 : self->block_count;
    case STEP_PREPARE:
        self->step = sanitize_is_trial(self) ? STEP_BLOCKS : STEP_FINISH;
        return self->step == STEP_BLOCKS ? self->block_count : 1;
    case STEP_BLOCKS:
        self->step = STEP_FINISH;
        return is_sanitized || self->failed_block != NO_BLOCK || self->has_printed;
    default:
        return 0;
    }
}

static void run_blocks(launch *self, worker *by, uint64_t first, uint64_t end) {
    if (first > self->failed_block)
        return;
    module_worker *module = &by->module;
    module->args = self->values;
    memcpy(module->grid, self->grid, sizeof module->grid);
    memcpy(module->block, self->block, sizeof module->block);
    module->block_number = first;
    module->end_block = end;
    by->launch = self;
    by->checker = self->sanitized ? sanitize_checker(self, by) : NULL;
    if ((self->sanitized && !by->checker) ||
        !block_prepare(&by->block, module, self->block[0] * self->block[1] * self->block[2])) {
        fault_report(by, (fault_site){0}, (fault_site){0}, "out of host memory");
        return;
    }
    self->kernel->code->run(module);
    if (by->checker && module->block_number == end)
        (void)sanitize_settle(by->checker);
}

/* Unless its trial run has succeeded (see sanitize.h), the whole launch runs here, on one worker.
 */
static void finish_sanitized(launch *self, worker *by) {
    bool is_done = sanitize_is_trial(self) && self->failed_block == NO_BLOCK;
    if (!is_done && sanitize_restart(self)) {
        self->failed_block = NO_BLOCK;
        run_blocks(self, by, 0, self->block_count);
    }
    sanitize_finish(self);
}

void launch_run_units(launch *self, worker *by, uint64_t first, uint64_t end) {
    if (self->step == STEP_PREPARE) {
        sanitize_prepare(self);
    } else if (self->step == STEP_BLOCKS) {
        run_blocks(self, by, first, end);
    } else {
        if (self->sanitized)
            finish_sanitized(self, by);
        if (self->has_printed)
            (void)fflush(stdout);
        if (self->failed_block != NO_BLOCK && self->outcome.status == YOKE_OK)
            fault_explain(self);
    }
}
