#include "disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ENDING ".yoke"
#define NAME_BYTES 96
#define MAX_ENTRY_BYTES ((size_t)1 << 30)
/* A file still being written after this long was left by a process that died. */
#define ABANDONED_SECONDS 3600

/* Listing a full cache is slow, so its size is kept in this file. Processes that write at the same
 * moment may lose each other's additions, so the entries are also counted again once a day. */
#define TALLY_NAME ".tally"
#define TALLY_SECONDS ((int64_t)24 * 3600)

typedef struct tally {
    uint64_t bytes;
    int64_t counted; /* when the folder was last listed */
} tally;

static void make_folders(const char *path) {
    char partial[PATH_MAX];
    for (size_t end = 1; end < sizeof partial && path[end - 1]; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        (void)mkdir(partial, 0700);
    }
}

static bool is_private(const struct stat *facts) {
    return facts->st_uid == geteuid() && !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

int disk_open(const yoke_context *context, const char **why_uncached) {
    const char *path = setup_text(context, "cache_dir");
    if (strcmp(path, "off") == 0) {
        *why_uncached = "cache_dir is off";
        return -1;
    }
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 && errno == ENOENT) {
        make_folders(path);
        folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    if (folder < 0) {
        *why_uncached = "cache_dir cannot be made or opened";
        return -1;
    }
    struct stat facts;
    if (fstat(folder, &facts) == 0 && is_private(&facts))
        return folder;
    *why_uncached = "cache_dir is another user's, or others may write it";
    close(folder);
    return -1;
}

static void name_entry(digest key, char name[NAME_BYTES]) {
    digest_spell(key, name);
    memcpy(name + DIGEST_DIGITS, ENDING, sizeof ENDING);
}

entry *disk_read(int folder, digest key) {
    char name[NAME_BYTES];
    name_entry(key, name);
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat facts;
    text bytes = {0};
    entry *found = NULL;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && is_private(&facts) &&
        text_read(&bytes, file, MAX_ENTRY_BYTES) == 0)
        found = entry_decode(key, &bytes);
    if (found)
        (void)futimens(file, NULL);
    text_free(&bytes);
    close(file);
    return found;
}

typedef struct stored {
    uint64_t used; /* in nanoseconds */
    uint64_t bytes;
    char name[NAME_BYTES];
} stored;

static int oldest_first(const void *left, const void *right) {
    const stored *a = left, *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

/* The folder may hold the user's other files, which are neither counted nor removed. */
static bool is_ours(const char *name) {
    return strspn(name, "0123456789abcdef") == DIGEST_DIGITS && strlen(name) < NAME_BYTES &&
           strncmp(name + DIGEST_DIGITS, ENDING, strlen(ENDING)) == 0;
}

/* Lists the entries but for `spared`, and removes abandoned files on the way. */
static void list_entries(int folder, const char *spared, text *found) {
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : fdopendir(own);
    if (!listing) {
        if (own >= 0)
            close(own);
        return;
    }
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat facts;
        if (!is_ours(item->d_name) || strcmp(item->d_name, spared) == 0 ||
            fstatat(folder, item->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        stored file = {timespec_ns(facts.st_mtim), (uint64_t)facts.st_size, ""};
        memcpy(file.name, item->d_name, strlen(item->d_name));
        if (strlen(file.name) == DIGEST_DIGITS + strlen(ENDING))
            text_append(found, &file, sizeof file);
        else if (time(NULL) - facts.st_mtim.tv_sec > ABANDONED_SECONDS)
            (void)unlinkat(folder, file.name, 0);
    }
    closedir(listing);
}

/* Removes the entries used longest ago until the rest fit in `room` bytes, and returns their size.
 * A full cache loses an eighth of its entries at least, so that the next listing is far off. */
static uint64_t trim(int folder, const char *spared, uint64_t room) {
    text found = {0};
    list_entries(folder, spared, &found);
    stored *files = (stored *)(void *)found.data;
    size_t count = found.size / sizeof *files;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += files[i].bytes;
    size_t least = total > room ? count / 8 : 0;
    if (total > room)
        qsort(files, count, sizeof *files, oldest_first);
    for (size_t i = 0; i < count && (total > room || i < least); i++) {
        (void)unlinkat(folder, files[i].name, 0);
        total -= files[i].bytes;
    }
    text_free(&found);
    return total;
}

/* Zeros if there is none. */
static tally read_tally(int folder) {
    tally found = {0};
    int file = openat(folder, TALLY_NAME, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return found;
    bool is_whole = read(file, &found, sizeof found) == sizeof found;
    close(file);
    return is_whole ? found : (tally){0};
}

static void count_entry(int folder, const char *name, uint64_t size, uint64_t limit) {
    tally total = read_tally(folder);
    int64_t now = time(NULL);
    if (total.bytes > limit - size || total.counted > now || total.counted < now - TALLY_SECONDS)
        total = (tally){trim(folder, name, limit - size), now};
    total.bytes += size;
    (void)text_save(&(text){.data = (char *)&total, .size = sizeof total}, folder, TALLY_NAME,
                    0600);
}

bool disk_write(int folder, const entry *item, uint64_t limit) {
    size_t size = item->bytes.size;
    char name[NAME_BYTES];
    name_entry(item->key, name);
    /* No fsync: what a crash leaves half written fails its checksum. */
    if (size > limit || size > MAX_ENTRY_BYTES || text_save(&item->bytes, folder, name, 0600) != 0)
        return false;
    count_entry(folder, name, size, limit);
    return true;
}
