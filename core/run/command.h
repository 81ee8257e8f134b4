/* The general path of a command: place its operands, fetch what is stale, and send it. If the
 * thread is recording, command_submit only adds the command to the recording.
 * Call these with the context locked, which it may release meanwhile, and with the command's
 * storages and program held. */
#ifndef CORE_RUN_COMMAND_H
#define CORE_RUN_COMMAND_H

#include "memory/send.h"

/* Runs the command or, if the calling thread is recording, adds a copy of it to the recording. */
yoke_status command_submit(command *self);
/* Makes its data current, queues it and, where the mode asks, waits. The host does a fill or a copy
 * that the device cannot. */
yoke_status command_run(command *self);

/* The two parts of command_run that command.c and block_copy.c share. */
yoke_status command_run_on_device(command *self);
yoke_status command_run_block_copy(command *self);

#endif
