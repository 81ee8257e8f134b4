/* The host services that turn OpenCL C into Kernel SPIR-V for a plugin; plugin.h has their
 * contracts. The core and yoke-conform both offer them. */
#ifndef COMPILERS_OPENCL_SPIRV_SERVICE_H
#define COMPILERS_OPENCL_SPIRV_SERVICE_H

#include <yoke/plugin.h>

/* A host with those services. Its owner fills in the others. */
typedef struct opencl_host {
    yoke_host host;
    const char *section;                        /* the plugin's name */
    _Atomic(struct opencl_spirv_tools *) tools; /* once the plugin has asked for them */
} opencl_host;

void opencl_host_init(opencl_host *self, const char *section);
void opencl_host_deinit(opencl_host *self);

#endif
