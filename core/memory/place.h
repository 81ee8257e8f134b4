/* Placement: choosing, or allocating, the replica that each operand of a command uses on its
 * device. Operands that overlap get the same replica where alignment allows. Call it with the
 * context locked. */
#ifndef CORE_MEMORY_PLACE_H
#define CORE_MEMORY_PLACE_H

#include "memory/job.h"

/* Places the operands, if replicas that are current exist and nothing needs a job. It neither
 * allocates nor unlocks. */
bool place_if_ready(const yoke_queue *queue, operand *operands, size_t count);

/* Locks their storages and places them on the device, making room if need be. The job may be
 * active even after a failure. */
yoke_status place_operands(job *work, yoke_device *device, operand *operands, size_t count);

#endif
