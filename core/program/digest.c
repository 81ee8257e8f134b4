#include "digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void digest_add(digest *self, const void *data, size_t size) {
    digest pair[2] = {*self, XXH3_128bits(data, size)};
    *self = XXH3_128bits(pair, sizeof pair);
}

void digest_add_number(digest *self, uint64_t number) {
    digest_add(self, &number, sizeof number);
}

void digest_add_string(digest *self, const char *string) {
    digest_add(self, string ? string : "", string ? strlen(string) + 1 : 0);
}

void digest_add_words(digest *self, const char *const *words) {
    do
        digest_add_string(self, *words);
    while (*words++);
}

void digest_add_identity(digest *self, const struct stat *facts) {
    /* Not the device's number, which differs between the machines that share a folder. */
    const uint64_t identity[] = {facts->st_ino, (uint64_t)facts->st_size,
                                 (uint64_t)facts->st_mtim.tv_sec, (uint64_t)facts->st_mtim.tv_nsec};
    digest_add(self, identity, sizeof identity);
}

void digest_spell(digest self, char digits[DIGEST_DIGITS + 1]) {
    (void)snprintf(digits, DIGEST_DIGITS + 1, "%016" PRIx64 "%016" PRIx64, (uint64_t)self.high64,
                   (uint64_t)self.low64);
}
