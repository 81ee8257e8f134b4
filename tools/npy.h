/* NumPy's .npy files, versions 1 to 3. */
#ifndef TOOLS_NPY_H
#define TOOLS_NPY_H

#include "common/layout.h"
#include "common/words.h"
#include <stdio.h>
#include <yoke/types.h>

#define NPY_MAX_DIMS 64

typedef struct npy_array {
    yoke_type type;
    size_t element_size;
    char *fields;               /* of a record: the header's list of them, as it was; else NULL */
    bool fields_utf8;           /* their names are in UTF-8 and not Latin-1 */
    const yoke_layout *members; /* the same fields, for npy_layout */
    size_t member_count;
    arena pool; /* holds `fields` and `members` */
    size_t dims;
    size_t shape[NPY_MAX_DIMS];
    size_t count;
    void *data; /* in C order and the host's byte order */
} npy_array;

/* On failure it adds the reason to `problem`, and `array` holds nothing to free. */
bool npy_read(FILE *file, npy_array *array, phrase *problem);
/* Its fields and its last axes, for yoke_arg.layout. It points into the array. */
yoke_layout npy_layout(const npy_array *array);
/* Writes `data` with the type and shape of `array`. On failure errno is set. */
bool npy_write(FILE *file, const npy_array *array, const void *data);
void npy_free(npy_array *array);

/* Sets `count` from the shape; false if the array's bytes cannot be counted. */
bool npy_count(npy_array *array);

#endif
