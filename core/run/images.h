/* Launches with images and samplers: checking those arguments, and queuing the copies between a
 * buffer and its image (memory/image.h). Call these with the context locked. */
#ifndef CORE_RUN_IMAGES_H
#define CORE_RUN_IMAGES_H

#include "memory/image.h"
#include "run/command.h"

#define SAMPLER_MARKS                                                                              \
    YOKE_MARK_SAMPLER(YOKE_SAMPLER_NORMALIZED | YOKE_SAMPLER_ADDRESS | YOKE_SAMPLER_LINEAR)

enum { MAX_LAUNCH_IMAGES = 64 };

/* An image argument whose operand is still the buffer's range. */
typedef struct image_use {
    size_t operand; /* its index */
    image_key key;
} image_use;

static inline bool param_takes_image(const yoke_param *param) {
    return param->flags & (YOKE_PARAM_2D | YOKE_PARAM_3D);
}

/* Works out the image that `bytes` of `type` make for the parameter, from the argument's shape. It
 * leaves out the key's span. */
yoke_status images_describe(const yoke_param *param, const yoke_arg *arg, yoke_type type,
                            uint64_t bytes, yoke_device *device, image_key *key);
/* Gives the YOKE_SAMPLER_ flags that an argument's marks stand for, with an address among them. */
yoke_status images_read_sampler(uint32_t marks, uint32_t *sampler);

/* Brings a launch's images up to date, calls `submit` for a launch on them, and copies
 * those that are written back to their buffers. */
yoke_status images_submit(command *launch, const image_use *uses, size_t count,
                          yoke_status (*submit)(command *));

#endif
