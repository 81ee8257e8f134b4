/* What the examples share: stopping at an error, finding kernels, checking and drawing. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <yoke/yoke.h>

/* The folder of the kernel files; the Makefile sets it. */
#ifndef KERNELS
#define KERNELS "."
#endif

static inline void check(yoke_status status) {
    if (status != YOKE_OK) {
        fprintf(stderr, "%s\n", yoke_last_error());
        exit(status == YOKE_ERROR_NO_DEVICE ? 77 : 1);
    }
}

static inline double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline yoke_stats stats_of(yoke_context *ctx) {
    yoke_stats stats = {.struct_size = sizeof stats};
    check(yoke_context_stats(ctx, &stats));
    return stats;
}

static inline void print_device(yoke_program *program) {
    yoke_device *device;
    yoke_device_info info = {.struct_size = sizeof info};
    check(yoke_program_device(program, &device));
    check(yoke_device_describe(device, &info));
    printf("device:  %s (%s)\n", info.name, info.backend);
}

/* The kernel lasts until the context is closed. */
static inline yoke_kernel *load_kernel(yoke_context *ctx, const char *path, const char *name) {
    yoke_program *program;
    yoke_kernel *kernel;
    check(yoke_program_load(ctx, path, NULL, &program));
    check(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

/* The larger in size of two errors; one that is not a number stays. */
static inline double worse(double worst, double error) {
    return fabs(error) > worst || isnan(error) ? fabs(error) : worst;
}

/* Prints the result of an example's check, and returns its exit status. */
static inline int verdict(const char *what, double found, double allowed) {
    printf("check:   %s (%s: %.2g)\n", found <= allowed ? "right" : "WRONG", what, found);
    return found <= allowed ? 0 : 1;
}

/* Writes values from 0 to `top` as black, through red and yellow, to white. */
static inline void save_picture(const char *path, const float *values, int width, int height,
                                float top) {
    size_t count = (size_t)width * (size_t)height;
    png_byte *pixels = malloc(3 * count);
    for (size_t i = 0; pixels && i < 3 * count; i++) {
        float level = 3 * values[i / 3] / top - (float)(i % 3);
        pixels[i] = (png_byte)(255 * (level < 0 ? 0 : level > 1 ? 1 : level));
    }
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
    if (!pixels || !png_image_write_to_file(&image, path, 0, pixels, 0, NULL)) {
        fprintf(stderr, "cannot write %s: %s\n", path, image.message);
        exit(1);
    }
    free(pixels);
    printf("picture: %s\n", path);
}

#endif
