/* PNG files, as arrays of uint8 with the shape (height, width) or (height, width, channels). */
#ifndef TOOLS_PICTURE_H
#define TOOLS_PICTURE_H

#include "npy.h"

bool picture_is_named(const char *path);
/* A grey picture gives one channel, and any other gives four. */
bool picture_read(const char *path, npy_array *array);
/* Complains unless an array of this type and shape can be written to the path. */
bool picture_check(const char *path, const npy_array *array);
bool picture_write(FILE *file, const npy_array *array, const void *data);

#endif
