/* A matrix product by a plugin's library, as a command. It is ordered, recorded and timed like a
 * kernel, but never joins a native graph. */
#ifndef CORE_RUN_MATMUL_H
#define CORE_RUN_MATMUL_H

#include <yoke/plugin.h>
#include <yoke/yoke.h>

/* `buffers` are a, b and c, which the caller keeps open; the offsets in `work` are from their
 * starts. Call it with the context locked, which it may release meanwhile. */
yoke_status matmul_submit(yoke_queue *queue, const yoke_matmul_extension *library,
                          const yoke_plugin_matmul *work, yoke_buffer *const *buffers);

#endif
