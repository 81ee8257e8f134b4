/* Programs and kernels, as the layers above use them. Unless a function says otherwise, call it
 * with the context locked. */
#ifndef CORE_PROGRAM_KERNEL_H
#define CORE_PROGRAM_KERNEL_H

#include "queue/device.h"

typedef struct known_geometry {
    yoke_geometry given;
    uint64_t local_bytes;
    yoke_plugin_launch launch; /* but for its arguments */
    bool empty;
} known_geometry;

typedef struct known_number {
    yoke_arg_kind kind;
    yoke_type type;
    uint64_t given, converted, size;
} known_number;

/* A kernel as built for one device. It lasts while its program is open or held. */
typedef struct kernel_target {
    struct kernel_target *next;
    yoke_device *device;
    /* At our own size, as are its params, in the plugin's order; max_group_items and
     * preferred_group_items are never 0. */
    yoke_plugin_kernel_info info;
    uint16_t *slots; /* for each of the kernel's parameters, its index in info.params */
    struct tuned_table *tuned;
    bool is_host_function;

    /* What the launch path worked out last time, as a loop asks the same again. Zeros at first. */
    known_geometry geometry;
    known_number *numbers; /* one for each of info.params */
} kernel_target;

/* Constant but for `targets`, and allocated as long as the program's handle is. */
struct yoke_kernel {
    struct yoke_kernel *next;
    object *program; /* the yoke_program */
    yoke_device *home;
    const char *name;
    char *signature;
    yoke_param *params; /* in the caller's order, as the home device's build has them */
    size_t param_count;
    kernel_target *targets;
};

/* Finds the target, or else builds it, which unlocks meanwhile. Fails for a kernel with a
 * `problem`. The caller holds the program. */
yoke_status kernel_target_for(yoke_kernel *kernel, yoke_device *device, kernel_target **target);

/* A hold keeps the handle allocated and its builds loaded, past the program's close. Dropping the
 * last one of a closed program unloads them, which may unlock meanwhile. */
void program_hold(object *program);
void program_drop(object *program);

/* Enters and holds the program for a public call, with the context unlocked. `device`, which may
 * be NULL, is checked, and a NULL in it becomes the home device. */
yoke_status program_enter(yoke_program *self, yoke_device **device, const char *call);
yoke_status program_leave(yoke_program *self, yoke_status status);
/* The address and size of a global variable. It builds if it must, and unlocks meanwhile. */
yoke_status program_find_global(yoke_program *self, yoke_device *device, const char *name,
                                void **pointer, uint64_t *bytes);

/* A global variable that the user has asked for. */
typedef struct program_global {
    const struct program_global *next;
    yoke_device *device;
    const char *name;
} program_global;

/* Call these two with the context unlocked, while holding the program. */

const program_global *program_globals(yoke_program *self);
/* Makes a new program from the same sources, built for `device`. `*defines` ("NAME=VALUE", ending
 * with NULL) replace the -D options of those names, and become a copy that the new program owns. */
yoke_status program_redefine(yoke_program *self, yoke_device *device, const char *const **defines,
                             yoke_program **made);

/* Unloads the modules that were released while their device was busy, if it is idle now. It may
 * unlock. */
void builds_unload_unused(yoke_context *context);
/* At the context's close, after every program's: frees the context's `builds`. */
void builds_free(yoke_context *context);

#endif
