/* All that arrays/ uses of the core beside yoke.h: errors, handles that scopes own, and the calls
 * below. Make them with the context unlocked. base/layer.h has the calls in the other direction. */
#ifndef CORE_CONTEXT_SERVICES_H
#define CORE_CONTEXT_SERVICES_H

#include "base/abi.h"
#include "base/error.h"
#include "base/layer.h"
#include "base/object.h"
#include <yoke/plugin.h>

yoke_context *service_context_of(const yoke_device *device);
/* The most memory that a device in use may have: its own, or `memory_limit`. */
uint64_t service_memory_of(const yoke_device *device);

/* Begins a public call, which the context's close waits for. `create` makes the context's layer the
 * first time. `recording` tells whether the calling thread is. */
yoke_status service_enter(yoke_context *context, const char *call,
                          layer *(*create)(yoke_context *context), layer **found, bool *recording);
/* Ends it, and gives each of these new handles to the thread's scope. */
void service_leave(yoke_context *context, object *const *handles, size_t count,
                   const object_class *class);
/* For an object_class's close: runs `work` with the context unlocked. */
void service_unlocked(object *self, void (*work)(object *self, layer *found));

/* Takes a buffer from its scope. Only service_close can then close it or a service_build program,
 * which it does also while the context is closing. */
void service_disown(yoke_buffer *buffer);
void service_close(void *handle);

/* Builds the kernel "run" for this device alone. Traces and profiles call it `title`. */
yoke_status service_build(yoke_device *device, const yoke_source *source, const char *title,
                          yoke_program **program, yoke_kernel **kernel);

/* Queues a product. `buffers` are a, b and c, and the offsets in `work` are from their starts. */
yoke_status service_matmul(yoke_queue *queue, const yoke_matmul_extension *library,
                           const yoke_plugin_matmul *work, yoke_buffer *const *buffers);

typedef struct buffer_facts {
    uint64_t storage_id;
    uint64_t first_byte; /* within the storage */
    bool readonly;
    bool aligned; /* it is all of a storage that yoke allocates, and so suits any load */
} buffer_facts;
/* Fails for a buffer that is closed or of another context. */
yoke_status service_describe(yoke_context *context, const yoke_buffer *buffer, buffer_facts *facts);
/* Asks for one call of before_write. False if the buffer can change without such a call. */
bool service_watch(yoke_buffer *buffer);

#endif
