/* From a source in any of the three languages to valid SPIR-V, through SPIRV-Tools. */
#ifndef SPIRV_SOURCE_H
#define SPIRV_SOURCE_H

#include "adapter.h"

typedef struct binary {
    uint32_t *words; /* in the host's byte order; from malloc */
    size_t count;
} binary;

/* Turns down only the Kernel flavour of SPIR-V, which is for OpenCL drivers. Whatever else is
 * wrong with a source is better told by the build. */
int source_accepts(yoke_plugin_backend *backend, size_t index, const yoke_plugin_source *source);
const char *source_compiler_id(yoke_plugin_device *device, const char *language);

/* Translates and validates the build's one source. The caller frees `out->words` in any case. */
yoke_status source_translate(const yoke_host *host, const adapter *device,
                             const yoke_plugin_build *build, binary *out);
/* The caller frees the text. NULL without memory. */
char *source_disassemble(const binary *code);

/* Copies `bytes` of SPIR-V into `out`. */
yoke_status binary_copy(const yoke_host *host, const void *data, size_t bytes, binary *out);

#endif
