#include "entry.h"

#include "common/workers.h"
#include <stdlib.h>
#include <string.h>

/* Small files are those that people edit, maybe twice within one tick of the file system's clock,
 * so their contents count. Larger ones are a compiler's libraries, too slow to read at each hit. */
#define READ_DEPENDENCY_BYTES 65536

/* The parts follow it, each with a NUL. A dependency is its digest, and its path with a NUL. */
typedef struct header {
    digest checksum; /* of all that follows it */
    char magic[8];
    uint64_t version;
    digest key;
    uint64_t sizes[PART_COUNT];
} header;

_Static_assert(sizeof(header) % 16 == 0, "the blob follows the header, and must be aligned");

static const char magic[8] = "yokeblob";

static digest checksum(const text *bytes) {
    return XXH3_128bits(bytes->data + sizeof(digest), bytes->size - sizeof(digest));
}

static bool find_parts(entry *self, const header *head) {
    size_t at = sizeof *head;
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (head->sizes[i] >= self->bytes.size - at || self->bytes.data[at + head->sizes[i]])
            return false;
        self->parts[i].data = self->bytes.data + at;
        self->parts[i].size = head->sizes[i];
        at += head->sizes[i] + 1;
    }
    return at == self->bytes.size;
}

static bool is_sound(entry *self) {
    header head;
    if (self->bytes.failed || self->bytes.size < sizeof head)
        return false;
    memcpy(&head, self->bytes.data, sizeof head);
    return memcmp(head.magic, magic, sizeof magic) == 0 && head.version == ENTRY_VERSION &&
           XXH128_isEqual(head.key, self->key) && find_parts(self, &head) &&
           XXH128_isEqual(head.checksum, checksum(&self->bytes));
}

entry *entry_decode(digest key, text *bytes) {
    entry *self = malloc(sizeof *self);
    if (!self) {
        text_free(bytes);
        return NULL;
    }
    *self = (entry){.references = 1, .key = key, .bytes = *bytes};
    *bytes = (text){0};
    list_init(&self->link);
    if (is_sound(self))
        return self;
    entry_drop(self);
    return NULL;
}

entry *entry_encode(digest key, const text parts[PART_COUNT]) {
    header head = {.version = ENTRY_VERSION, .key = key};
    memcpy(head.magic, magic, sizeof magic);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (parts[i].failed)
            return NULL;
        head.sizes[i] = parts[i].size;
    }
    text bytes = {0};
    text_append(&bytes, &head, sizeof head);
    for (size_t i = 0; i < PART_COUNT; i++)
        text_append(&bytes, text_string(&parts[i]), parts[i].size + 1);
    if (!bytes.failed) {
        head.checksum = checksum(&bytes);
        memcpy(bytes.data, &head, sizeof head);
    }
    return entry_decode(key, &bytes);
}

void entry_drop(entry *self) {
    if (!self || --self->references > 0)
        return;
    text_free(&self->bytes);
    free(self);
}

/* Hashes what the file is now. A missing file has a hash too, and leaves `facts` as zeros. False if
 * the file exists but cannot be read. */
static bool file_state(const char *path, struct stat *facts, digest *state) {
    *state = (digest){0};
    if (stat(path, facts) != 0) {
        *facts = (struct stat){0};
        return true;
    }
    if (!S_ISREG(facts->st_mode) || facts->st_size > READ_DEPENDENCY_BYTES) {
        digest_add_identity(state, facts);
        return true;
    }
    text contents = {0};
    bool whole = text_load(&contents, path, READ_DEPENDENCY_BYTES) == 0;
    digest_add(state, contents.data, contents.size);
    text_free(&contents);
    return whole;
}

bool entry_note_dependency(text *dependencies, const char *path, struct timespec since) {
    struct stat facts;
    digest state;
    bool known = file_state(path, &facts, &state);
    text_append(dependencies, &state, sizeof state);
    text_append(dependencies, path, strlen(path) + 1);
    return known && timespec_ns(facts.st_ctim) < timespec_ns(since);
}

bool entry_is_fresh(const entry *self) {
    const char *at = self->parts[PART_DEPENDENCIES].data;
    const char *end = at + self->parts[PART_DEPENDENCIES].size;
    while (end - at > (ptrdiff_t)sizeof(digest)) {
        const char *path = at + sizeof(digest);
        struct stat facts;
        digest state;
        if (!file_state(path, &facts, &state) || memcmp(&state, at, sizeof state) != 0)
            return false;
        at = path + strlen(path) + 1;
    }
    return at == end;
}
