/* Writes and reads blobs: numbers and strings in a row, as the kernel cache stores them. Numbers
 * are in the machine's own byte order, since a cache entry never leaves its machine. */
#ifndef COMMON_BLOB_H
#define COMMON_BLOB_H

#include "text.h"
#include <stdint.h>

void blob_put_number(text *blob, uint64_t number);
/* `string` may be NULL. */
void blob_put_string(text *blob, const char *string);

/* A read past the end sets `failed` and gives 0 or NULL, as does every later read, so one check at
 * the end is enough. */
typedef struct blob_reader {
    const char *at;
    size_t left;
    bool failed;
} blob_reader;

/* The results of blob_take and blob_take_string point into the blob. */
const void *blob_take(blob_reader *from, size_t size);
const char *blob_take_string(blob_reader *from);
uint64_t blob_take_number(blob_reader *from);
/* A number that counts the records after it. It fails if fewer bytes than that are left, so a
 * damaged count cannot cause a huge allocation. */
size_t blob_take_count(blob_reader *from);

#endif
