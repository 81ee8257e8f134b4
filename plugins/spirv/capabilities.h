/* Whether a device has all that a module asks for. */
#ifndef SPIRV_CAPABILITIES_H
#define SPIRV_CAPABILITIES_H

#include "adapter.h"
#include "common/spirv/module.h"

/* `assembly` is the module as text, from which messages take a capability's name. */
yoke_status capabilities_check(const yoke_host *host, const adapter *device, const spirv_module *in,
                               const char *file, const char *assembly);

#endif
