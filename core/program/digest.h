/* Hashes of 128 bits, built up a piece at a time. */
#ifndef CORE_PROGRAM_DIGEST_H
#define CORE_PROGRAM_DIGEST_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <xxhash.h>

#define DIGEST_DIGITS 32

/* Starts as zeros. */
typedef XXH128_hash_t digest;

/* Each piece is hashed alone first, so that where one ends and the next begins counts. */
void digest_add(digest *self, const void *data, size_t size);
void digest_add_number(digest *self, uint64_t number);
/* NULL differs from "". */
void digest_add_string(digest *self, const char *string);
/* `words` ends with NULL. */
void digest_add_words(digest *self, const char *const *words);
/* Which file this is and when it last changed, without reading it. */
void digest_add_identity(digest *self, const struct stat *facts);
void digest_spell(digest self, char digits[DIGEST_DIGITS + 1]);

#endif
