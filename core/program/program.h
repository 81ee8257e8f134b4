/* The inside of a program, for the files of this folder. Unless a function says otherwise, call it
 * with the context locked. */
#ifndef CORE_PROGRAM_PROGRAM_H
#define CORE_PROGRAM_PROGRAM_H

#include "kernel.h"
#include "module.h"

/* Whether the program has been built for one device, and the result. */
typedef struct device_build {
    struct device_build *next;
    yoke_device *device;
    yoke_build_status status;
    module *module;  /* once it is done */
    const char *log; /* of the last failure */
} device_build;

struct yoke_program {
    object base;
    size_t holds;
    recipe *recipe; /* NULL once it is unloaded */
    yoke_device *home;
    device_build *builds;
    yoke_kernel *kernels;
    struct given_kernel *given; /* one for each kernel, once any has been asked for */
    const program_global *globals;
    struct given_layout *layouts;
    arena memory; /* lasts as long as the handle */
};

/* Builds if it must, which unlocks meanwhile. The caller holds the program. */
yoke_status program_module(yoke_program *self, yoke_device *device, module **found);

/* Fails if the two have a kernel of one name whose signatures no order reconciles. */
yoke_status variants_check(const module *home, const module *other);
/* Fills the `slots` of a kernel_target for `info`, a kernel of `other`, by position or by name. */
yoke_status variants_match(const yoke_kernel *kernel, bool by_name, const module *other,
                           const yoke_plugin_kernel_info *info, uint16_t *slots);

/* With the context unlocked: the core's attributes of a kernel, and then the plugin's others. */
const char *attribute_name(yoke_device *device, const yoke_plugin_kernel_info *info, size_t index);
yoke_status attribute_get(yoke_device *device, const yoke_plugin_kernel_info *info,
                          const char *name, int64_t *value);

#endif
