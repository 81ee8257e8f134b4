#include "images.h"

#include "layout.h"

#include <inttypes.h>

uint64_t image_bytes(const yoke_plugin_image *image) {
    return image->size[0] * image->size[1] * image->size[2] * image->channels *
           type_size(image->type);
}

yoke_status image_check_size(const yoke_host *host, const char *device,
                             const yoke_plugin_image *image, const uint64_t most[3]) {
    static const char *const sides[] = {"width", "height", "depth"};
    for (uint32_t d = 0; d < image->dims && d < 3; d++)
        if (image->size[d] > most[d])
            return yoke_plugin_fail(host, YOKE_ERROR_UNSUPPORTED, 0,
                                    "the image has a %s of %" PRIu64 ", and on %s one of %" PRIu32
                                    " dimensions has %" PRIu64 " at most; work on tiles, or pass "
                                    "the data to a pointer",
                                    sides[d], image->size[d], device, image->dims, most[d]);
    return YOKE_OK;
}

yoke_status image_refuse_format(const yoke_host *host, const char *device,
                                const yoke_plugin_image *image) {
    bool is_float = image->type == YOKE_F16 || image->type == YOKE_F32;
    return yoke_plugin_fail(host, YOKE_ERROR_UNSUPPORTED, 0,
                            "%s cannot %s an image of %" PRIu32 " channel%s of %zu-bit %s; use 4 "
                            "channels of float32 or uint8",
                            device, image->access == YOKE_READ ? "read" : "write", image->channels,
                            image->channels == 1 ? "" : "s", 8 * type_size(image->type),
                            is_float              ? "floats"
                            : image->gives_floats ? "integers as floats"
                                                  : "integers");
}
