#include "run/recording.h"
#include "run/arguments.h"

#include <stdlib.h>
#include <string.h>

static size_t padded(size_t bytes) {
    return (bytes + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
}

static void *append(char **end, const void *data, size_t bytes) {
    char *start = *end;
    *end += padded(bytes);
    return bytes ? memcpy(start, data, bytes) : NULL;
}

static command *copy_command(const command *from) {
    size_t arg_count = from->launch.arg_count;
    size_t block_bytes = from->block ? sizeof *from->block : 0;
    size_t bytes = sizeof *from + from->count * sizeof(operand) +
                   arg_count * sizeof(yoke_plugin_arg) + padded(from->pattern_size) + block_bytes;
    for (size_t i = 0; i < arg_count; i++)
        bytes += from->args[i].kind == YOKE_PARAM_VALUE ? padded(from->args[i].length) : 0;
    command *self = malloc(bytes);
    if (!self)
        return NULL;
    char *end = (char *)(self + 1);
    *self = *from;
    self->queued_ns = 0;
    self->operands = append(&end, from->operands, from->count * sizeof(operand));
    self->launch.args = self->args = append(&end, from->args, arg_count * sizeof(yoke_plugin_arg));
    self->block = append(&end, from->block, block_bytes);
    self->pattern = append(&end, from->pattern, from->pattern_size);
    for (size_t i = 0; i < arg_count; i++)
        if (from->args[i].kind == YOKE_PARAM_VALUE)
            self->args[i].value = append(&end, from->args[i].value, from->args[i].length);
    for (size_t i = 0; i < from->count; i++)
        storage_hold(from->operands[i].storage);
    if (self->kernel)
        program_hold(self->kernel->program);
    object_hold(&self->queue->base);
    return self;
}

yoke_status recording_add(recording *self, const command *added) {
    if (self->count == self->capacity) {
        size_t capacity = self->capacity ? 2 * self->capacity : 8;
        command **grown = reallocarray(self->commands, capacity, sizeof *grown);
        if (!grown)
            return error_host_memory();
        self->commands = grown;
        self->capacity = capacity;
    }
    self->commands[self->count] = copy_command(added);
    if (!self->commands[self->count])
        return error_host_memory();
    self->count++;
    return YOKE_OK;
}

static void free_command(command *self) {
    for (size_t i = 0; i < self->count; i++)
        storage_drop(self->operands[i].storage);
    if (self->kernel)
        program_drop(self->kernel->program);
    object_drop(&self->queue->base);
    free(self);
}

void recording_free(recording *self) {
    for (size_t i = 0; i < self->count; i++)
        free_command(self->commands[i]);
    free(self->commands);
}
