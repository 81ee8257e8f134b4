/* Runs one command: a copy, a fill or a launch. For a launch, it first gathers the arguments into
 * regions, so that those that overlap still do when the kernel works on copies of them. */
#include "mock.h"

static unsigned char *home_of(const yoke_plugin_arg *arg) {
    return arg->memory->data + arg->offset;
}

/* Gives argument `index` a region, and takes in all that overlap it, directly or through others. */
static void gather_region(frame *self, size_t index) {
    const yoke_plugin_arg *args = self->launch->args;
    region *made = &self->regions[self->region_count++];
    *made = (region){.first = index, .last = index};
    yoke_plugin_arg span = args[index];
    for (bool grown = true; grown;) {
        grown = false;
        for (size_t i = index; i < self->launch->arg_count; i++) {
            if (self->region_of[i] || !args_overlap(&args[i], &span))
                continue;
            grown = true;
            self->region_of[i] = made;
            made->written |= (args[i].access & YOKE_WRITE) != 0;
            if (args[i].offset < span.offset)
                made->first = i;
            if (args[i].offset + args[i].length > span.offset + span.length)
                made->last = i;
            span.offset = args[made->first].offset;
            span.length = args[made->last].offset + args[made->last].length - span.offset;
        }
    }
    made->data = made->home = home_of(&span);
    made->bytes = span.length;
}

/* The commonest slip is a launch of more items than a buffer has elements, so a guard is long
 * enough for one element of each item. */
static uint64_t guard_for(const yoke_plugin_launch *launch, size_t index) {
    enum { MOST_BYTES = 16 << 20 };
    const yoke_plugin_arg *arg = &launch->args[index];
    double reach = (double)launch->kernel->params[index].size;
    for (int dim = 0; dim < 3; dim++)
        reach *= (double)launch->size[dim];
    double excess = arg->memory ? reach - (double)arg->length : 0;
    uint64_t bytes = excess < 0 ? 0 : excess < MOST_BYTES ? (uint64_t)excess : MOST_BYTES;
    return (bytes / GUARD_BYTES + 1) * GUARD_BYTES;
}

/* Moves a region to a block of its own, between guards, at an address aligned as its home is. */
static bool give_block(region *self, uint64_t guard) {
    size_t shift = (uintptr_t)self->home % BASE_ALIGNMENT;
    if (posix_memalign(&self->block, BASE_ALIGNMENT, shift + guard + self->bytes + guard))
        return false;
    self->guard = guard;
    self->data = (unsigned char *)self->block + shift + guard;
    return true;
}

static bool lay_out(frame *self, bool copies) {
    const yoke_plugin_launch *launch = self->launch;
    memset(self->region_of, 0, launch->arg_count * sizeof *self->region_of);
    for (size_t i = 0; i < launch->arg_count; i++) {
        const yoke_plugin_arg *arg = &launch->args[i];
        if (arg->memory && !self->region_of[i]) {
            gather_region(self, i);
        } else if (arg->kind == YOKE_PARAM_LOCAL && !launch->kernel->delegated) {
            self->region_of[i] = &self->regions[self->region_count++];
            *self->region_of[i] = (region){.bytes = arg->length, .first = i, .last = i};
        }
        region *its = self->region_of[i];
        if (its && !its->block && (copies || !its->home) && !give_block(its, guard_for(launch, i)))
            return false;
        if (its)
            self->pointers[i] = its->data + (arg->memory ? home_of(arg) - its->home : 0);
        else
            self->pointers[i] = arg->kind == YOKE_PARAM_VALUE ? (void *)arg->value : NULL;
    }
    return true;
}

void run_kernel(frame *self) {
    const yoke_plugin_launch *launch = self->launch;
    const yoke_plugin_kernel *kernel = launch->kernel;
    if (kernel->delegated) {
        delegate_run(self);
        return;
    }
    uint64_t lengths[YOKE_MAX_PARAMS];
    for (size_t i = 0; i < launch->arg_count; i++)
        lengths[i] = launch->args[i].length;
    yoke_call call = {.struct_size = sizeof call,
                      .user = kernel->user,
                      .args = self->pointers,
                      .lengths = lengths,
                      .arg_count = launch->arg_count,
                      .dims = launch->dims};
    memcpy(call.size, launch->size, sizeof call.size);
    memcpy(call.group, launch->group, sizeof call.group);
    memcpy(call.offset, launch->offset, sizeof call.offset);
    int result = kernel->run(&call);
    if (result != 0)
        outcome_set(self->outcome, YOKE_ERROR_DEVICE, "%s: the host function returned %d",
                    kernel->info->name, result);
}

static void run_launch(yoke_plugin_queue *queue, const yoke_plugin_launch *launch,
                       outcome *result) {
    bool checks = queue->device->backend->checks;
    frame self; /* large, and filled only as far as it is used */
    self.queue = queue;
    self.launch = launch;
    self.outcome = result;
    self.region_count = 0;
    if (!lay_out(&self, checks))
        outcome_set(result, YOKE_ERROR_HOST_MEMORY, "%s: the host is out of memory",
                    launch->kernel->info->name);
    else if (checks)
        checks_run(&self);
    else
        run_kernel(&self);
    for (size_t i = 0; i < self.region_count; i++)
        free(self.regions[i].block);
}

static void fail_late(const yoke_plugin_backend *backend, const command *self, outcome *result) {
    for (size_t i = 0; i < self->launch.arg_count; i++)
        if (self->args[i].memory && (self->args[i].access & YOKE_WRITE))
            garbage_fill(backend, home_of(&self->args[i]), self->args[i].length, 0);
    outcome_set(result, YOKE_ERROR_DEVICE, "%s: injected failure while running, as mock.fail asks",
                self->launch.kernel->info->name);
}

static void run_fill(const yoke_plugin_arg *to, const yoke_plugin_arg *pattern) {
    unsigned char *data = memcpy(home_of(to), pattern->value, pattern->length);
    for (uint64_t done = pattern->length; done < to->length; done *= 2)
        memcpy(data + done, data, done < to->length - done ? done : to->length - done);
}

static bool uses_destroyed(const command *self) {
    for (size_t i = 0; i < self->launch.arg_count; i++)
        if (self->args[i].memory && self->args[i].memory->destroyed)
            return true;
    return self->launch.kernel && self->launch.kernel->program->unloaded;
}

void run_command(yoke_plugin_queue *queue, const command *self, outcome *result) {
    if (uses_destroyed(self))
        outcome_set(result, YOKE_ERROR_DEVICE,
                    "mock: violation of the plugin interface: the memory or program of %s was "
                    "destroyed before it ran",
                    self->launch.kernel ? self->launch.kernel->info->name : "a copy or fill");
    else if (self->kind == COMMAND_COPY)
        memmove(home_of(&self->args[0]), home_of(&self->args[1]), self->args[0].length);
    else if (self->kind == COMMAND_RECT)
        rect_run(self->args[2].value);
    else if (self->kind == COMMAND_FILL)
        run_fill(&self->args[0], &self->args[1]);
    else if (self->fails_late)
        fail_late(queue->device->backend, self, result);
    else
        run_launch(queue, &self->launch, result);
}
