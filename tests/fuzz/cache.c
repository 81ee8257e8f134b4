/* The input is tried as a cache entry, as the parts of one, and as a source with its options. */
/* fuzz: core/program/entry.c core/program/digest.c common/includes.c */
/* fuzz: core/program/source.c core/program/options.c */
/* fuzz: common/text.c common/arena.c common/words.c common/spelling.c core/base/error.c -lxxhash */
#include "common/includes.h"
#include "program/entry.h"
#include "program/source.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const digest key = {1, 2};

/* Checking an entry or a source opens the files that it names, which must not be the machine's. */
static bool names_no_folder(const void *data, size_t size) {
    const char *bytes = data;
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '/' && (i == 0 || bytes[i - 1] != '*') &&
            (i + 1 == size || bytes[i + 1] != '*'))
            return false;
    return true;
}

/* The input overwrites a sound entry's sizes and parts, and the checksum is made to fit. */
static void try_forged(const entry *sound, const uint8_t *data, size_t size) {
    size_t start =
        (size_t)(sound->parts[0].data - sound->bytes.data) - PART_COUNT * sizeof(uint64_t);
    text bytes = {0};
    text_append(&bytes, sound->bytes.data, start);
    text_append(&bytes, data, size);
    digest sum = XXH3_128bits(bytes.data + sizeof sum, bytes.size - sizeof sum);
    memcpy(bytes.data, &sum, sizeof sum);
    entry *forged = entry_decode(key, &bytes);
    for (size_t i = 0; forged && i < PART_COUNT; i++)
        if (forged->parts[i].data[forged->parts[i].size])
            abort();
    entry_drop(forged);
}

static void try_damaged(const entry *sound, size_t at) {
    text bytes = {0};
    text_append(&bytes, sound->bytes.data, sound->bytes.size);
    bytes.data[at % bytes.size] ^= 1;
    if (entry_decode(key, &bytes))
        abort();
}

static void try_entries(const uint8_t *data, size_t size) {
    text parts[PART_COUNT] = {{0}};
    for (size_t i = 0; i < PART_COUNT; i++)
        text_append(&parts[i], data, size * (i + 1) / PART_COUNT);
    entry *sound = entry_encode(key, parts);
    for (size_t i = 0; i < PART_COUNT; i++) {
        if (!sound || sound->parts[i].size != parts[i].size ||
            memcmp(sound->parts[i].data, data, parts[i].size) != 0)
            abort();
        text_free(&parts[i]);
    }
    if (!memchr(data, '/', size))
        (void)entry_is_fresh(sound);
    try_forged(sound, data, size);
    try_damaged(sound, XXH3_64bits(data, size));
    entry_drop(sound);
}

static void ignore_include(void *user, include_event event, size_t number, const text *contents) {
    (void)user, (void)event, (void)number, (void)contents;
}

static void try_source(const uint8_t *data, size_t size) {
    arena memory = {0};
    yoke_source given = {.data = arena_bytes(&memory, data, size), .size = size};
    yoke_plugin_source source;
    const char *options = strrchr(given.data, '\n');
    if (source_prepare(&memory, &given, options, &source) == YOKE_OK && names_no_folder(data, size))
        (void)includes_walk(&source, ignore_include, NULL);
    arena_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_entries(data, size);
    try_source(data, size);
    return 0;
}
