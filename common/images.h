/* Size calculations and error messages that the plugins with images share. */
#ifndef COMMON_IMAGES_H
#define COMMON_IMAGES_H

#include <yoke/plugin.h>

/* Above every combination of the YOKE_SAMPLER_ flags, so the length of a table by sampler. */
enum { SAMPLER_LIMIT = YOKE_SAMPLER_LINEAR + YOKE_SAMPLER_MIRROR + YOKE_SAMPLER_NORMALIZED + 1 };

/* The image's size in bytes, with no padding between its rows. */
uint64_t image_bytes(const yoke_plugin_image *image);

/* Both fail with YOKE_ERROR_UNSUPPORTED, and say what to use instead. `device` is the device's
 * name, for that message. */
yoke_status image_check_size(const yoke_host *host, const char *device,
                             const yoke_plugin_image *image, const uint64_t most[3]);
yoke_status image_refuse_format(const yoke_host *host, const char *device,
                                const yoke_plugin_image *image);

#endif
