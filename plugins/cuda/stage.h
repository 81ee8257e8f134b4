/* Copies between ordinary host memory and the device, in chunks through pinned slots. Several
 * threads can work on one copy, each with a stage of its own. All calls need the context current.
 */
#ifndef CUDA_STAGE_H
#define CUDA_STAGE_H

#include "driver.h"

#include <stdatomic.h>
#include <stdbool.h>

enum { STAGE_SLOT_BYTES = 2 << 20 };

/* Two slots, so that the bus works on one while the thread works on the other. Starts as zeros. */
typedef struct stage {
    char *slots;
    CUevent done[2];
} stage;

typedef struct staged_copy {
    CUstream stream;
    char *host;
    CUdeviceptr device;
    uint64_t bytes;
    bool is_upload;
    uint64_t chunk_bytes;        /* a power of two, up to STAGE_SLOT_BYTES */
    _Atomic uint64_t next_chunk; /* starts as 0 */
    _Atomic CUresult result;     /* a failure of any thread's */
} staged_copy;

/* Allocates what is missing. */
CUresult stage_prepare(stage *s);
void stage_free(stage *s);
/* Takes chunks until none is left, and returns when those that it took have arrived. */
void stage_work(stage *s, staged_copy *copy);
bool staged_copy_has_work(staged_copy *copy);

#endif
