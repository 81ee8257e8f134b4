#include "blob.h"

#include <string.h>

void blob_put_number(text *blob, uint64_t number) {
    text_append(blob, &number, sizeof number);
}

void blob_put_string(text *blob, const char *string) {
    size_t size = string ? strlen(string) + 1 : 0;
    blob_put_number(blob, size);
    text_append(blob, string, size);
}

const void *blob_take(blob_reader *from, size_t size) {
    from->failed |= size > from->left;
    if (from->failed)
        return NULL;
    from->at += size;
    from->left -= size;
    return from->at - size;
}

const char *blob_take_string(blob_reader *from) {
    size_t size = blob_take_count(from);
    const char *string = size ? blob_take(from, size) : NULL;
    from->failed |= string && string[size - 1] != '\0';
    return from->failed ? NULL : string;
}

uint64_t blob_take_number(blob_reader *from) {
    uint64_t number = 0;
    const void *bytes = blob_take(from, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}

size_t blob_take_count(blob_reader *from) {
    uint64_t count = blob_take_number(from);
    from->failed |= count > from->left;
    return from->failed ? 0 : (size_t)count;
}
