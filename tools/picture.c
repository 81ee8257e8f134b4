#include "picture.h"

#include "tool.h"

bool picture_is_named(const char *path) {
    return text_has_ending(path, ".png");
}

#ifdef HAVE_PNG
#include <png.h>

static size_t channels_of(const npy_array *array) {
    return array->dims == 3 ? array->shape[2] : 1;
}

bool picture_read(const char *path, npy_array *array) {
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        return tool_fail("%s: %s", path, image.message);
    bool is_grey = !(image.format & (PNG_FORMAT_FLAG_COLOR | PNG_FORMAT_FLAG_ALPHA));
    image.format = is_grey ? PNG_FORMAT_GRAY : PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* 16 bits are scaled down, with no change of gamma */
    *array = (npy_array){.type = YOKE_U8,
                         .element_size = 1,
                         .dims = is_grey ? 2 : 3,
                         .shape = {image.height, image.width, 4}};
    array->count = (size_t)image.height * image.width * channels_of(array);
    array->data = tool_allocate(array->count);
    return png_image_finish_read(&image, NULL, array->data, 0, NULL) ||
           tool_fail("%s: %s", path, image.message);
}

bool picture_check(const char *path, const npy_array *array) {
    bool has_shape = (array->dims == 2 || array->dims == 3) && channels_of(array) <= 4;
    return (array->type == YOKE_U8 && has_shape && array->count > 0 && array->count <= INT32_MAX) ||
           tool_fail("cannot write %s: a PNG file needs uint8 and 1 to 4 channels, as in "
                     "zeros:500x700x4:uint8",
                     path);
}

bool picture_write(FILE *file, const npy_array *array, const void *data) {
    static const png_uint_32 formats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                          PNG_FORMAT_RGBA};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)array->shape[1],
                       .height = (png_uint_32)array->shape[0],
                       .format = formats[channels_of(array) - 1]};
    return png_image_write_to_stdio(&image, file, 0, data, 0, NULL);
}

#else

bool picture_check(const char *path, const npy_array *array) {
    (void)array;
    return tool_fail("%s: yoke-run was built without libpng; use a .npy file", path);
}

bool picture_read(const char *path, npy_array *array) {
    return picture_check(path, array);
}

bool picture_write(FILE *file, const npy_array *array, const void *data) {
    (void)file, (void)array, (void)data;
    return false;
}

#endif
