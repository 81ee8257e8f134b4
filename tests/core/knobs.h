/* The extension of the backend "knobs". */
#ifndef TESTS_CORE_KNOBS_H
#define TESTS_CORE_KNOBS_H

#include <stddef.h>
#include <stdint.h>

typedef struct knobs {
    size_t struct_size;
    uint32_t table[4]; /* every program's global variable of that name */
    int64_t turn[2];   /* the attribute of that name: of devices, and of kernels */
    int64_t pending;   /* the commands that had not ended when it was last set */
} knobs;

#endif
