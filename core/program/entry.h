/* A cache entry: what one compile produced (the plugin's blob, the log, the readable code and the
 * files that it depended on). The cache in memory and the cache on disk hold the same bytes. */
#ifndef CORE_PROGRAM_ENTRY_H
#define CORE_PROGRAM_ENTRY_H

#include "base/list.h"
#include "common/arena.h"
#include "common/text.h"
#include "common/words.h"
#include "digest.h"

/* Raise it when the layout, or the way that keys are made, changes. */
#define ENTRY_VERSION 2

typedef enum entry_part {
    PART_BLOB,
    PART_LOG,
    PART_CODE,
    PART_DEPENDENCIES,
    PART_COUNT
} entry_part;

/* Constant but for the first two fields, which the context's lock guards once it is shared. */
typedef struct entry {
    list link;
    size_t references;
    digest key;
    text bytes; /* the whole file */
    struct {
        const char *data; /* followed by a NUL; the blob is aligned as malloc's memory is */
        size_t size;
    } parts[PART_COUNT];
} entry;

/* NULL when memory is out. */
entry *entry_encode(digest key, const text parts[PART_COUNT]);
/* Takes `bytes`. NULL unless they are a whole entry of this version, for this key. */
entry *entry_decode(digest key, text *bytes);
/* Takes NULL. */
void entry_drop(entry *self);

/* Appends a file, as it is now, to a PART_DEPENDENCIES. False if it has changed since `since`, so
 * that the compiler may have read another version. */
bool entry_note_dependency(text *dependencies, const char *path, struct timespec since);
/* Whether its dependencies are still as they were. */
bool entry_is_fresh(const entry *self);

#endif
