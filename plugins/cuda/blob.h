/* What `compile` hands to `load` for native code: signatures, then an image for the driver. */
#ifndef CUDA_BLOB_H
#define CUDA_BLOB_H

#include "signature.h"

#include <yoke/plugin.h>

/* Part of the cache's key: change it with the layout, or with what the readers make of a source. */
#define BLOB_FORMAT "native 1"

typedef struct blob_contents {
    signature_list kernels;
    bool has_more; /* the image may have kernels beyond these, which only the driver can list */
    const void *image;
} blob_contents;

/* Emits all but the image, which the caller emits next. */
yoke_status blob_emit_head(const yoke_plugin_build *build, const signature_list *kernels,
                           bool has_more);
/* The image lies in `blob`. The caller frees the kernels, also after a failure. */
yoke_status blob_read(const yoke_host *host, const void *blob, size_t size,
                      blob_contents *contents);

#endif
