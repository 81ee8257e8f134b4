/* The commands that a graph has recorded. Call these with the context locked. */
#ifndef CORE_RUN_RECORDING_H
#define CORE_RUN_RECORDING_H

#include "memory/send.h"

typedef struct recording {
    command **commands; /* each in one block with its operands, arguments and values */
    size_t count, capacity;
} recording;

/* Adds a copy of the command, which holds its storages, program and queue. */
yoke_status recording_add(recording *self, const command *added);
/* Drops the commands, which may unlock meanwhile. */
void recording_free(recording *self);

#endif
