/* Whatever the .npy reader accepts must be written and read back unchanged. */
/* fuzz: tools/npy.c common/arena.c common/blob.c common/layout.c common/text.c */
/* fuzz: common/words.c common/spelling.c */
#include "tools/npy.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool read_memory(const void *bytes, size_t size, npy_array *array) {
    phrase problem = {0};
    FILE *file = fmemopen((void *)bytes, size, "rb");
    assert(file);
    bool good = npy_read(file, array, &problem);
    (void)fclose(file);
    assert(good || *problem.text);
    return good;
}

static void check_round_trip(const npy_array *first) {
    char *bytes = NULL;
    size_t size = 0;
    npy_array second;
    FILE *file = open_memstream(&bytes, &size);
    if (!file || !npy_write(file, first, first->data) || fclose(file) != 0 ||
        !read_memory(bytes, size, &second))
        abort();
    assert(second.type == first->type && second.dims == first->dims);
    assert(memcmp(second.shape, first->shape, sizeof first->shape) == 0);
    assert(memcmp(second.data, first->data, first->count * first->element_size) == 0);
    npy_free(&second);
    free(bytes);
}

static void check(const void *bytes, size_t size) {
    npy_array array;
    if (read_memory(bytes, size, &array)) {
        check_round_trip(&array);
        npy_free(&array);
    }
}

/* Each input is tried as it is, and as "header\ndata" behind a preamble with the right length. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t framed[10 + UINT16_MAX] = "\x93NUMPY\x01";
    if (size)
        check(data, size);
    const uint8_t *newline = size <= UINT16_MAX ? memchr(data, '\n', size) : NULL;
    if (newline) {
        framed[8] = (uint8_t)(newline + 1 - data);
        framed[9] = (uint8_t)((newline + 1 - data) >> 8);
        memcpy(framed + 10, data, size);
        check(framed, 10 + size);
    }
    return 0;
}
