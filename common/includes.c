#include "includes.h"

#include "words.h"
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILES 4096
#define MAX_DEPTH 200
#define MAX_BYTES ((size_t)64 << 20)

static const char short_of_memory[] = "memory ran short";
static const char too_much[] = "it includes too many files";
static const text no_contents;

/* The folder counts too, since a file that is reached through a link has other neighbours. */
typedef struct file_identity {
    uint64_t device, inode, folder_device, folder_inode;
} file_identity;

typedef struct walk {
    const char *const *options;
    include_visitor *visit;
    void *user;
    text seen; /* an array of file_identity */
    size_t bytes, depth;
    const char *obstacle;
} walk;

static void scan(walk *self, text *contents, const char *folder);

/* Gives the file its number, and returns whether it is new and within the limits. */
static bool note_file(walk *self, const struct stat *file, const char *folder, size_t *number) {
    struct stat parent = {0};
    (void)stat(folder, &parent);
    file_identity identity = {file->st_dev, file->st_ino, parent.st_dev, parent.st_ino};
    size_t count = self->seen.size / sizeof identity;
    for (*number = 0; *number < count; ++*number) {
        if (memcmp(self->seen.data + *number * sizeof identity, &identity, sizeof identity) == 0) {
            self->visit(self->user, INCLUDE_REPEATED, *number, &no_contents);
            return false;
        }
    }
    text_append(&self->seen, &identity, sizeof identity);
    if (self->seen.failed)
        self->obstacle = short_of_memory;
    else if (count == MAX_FILES || self->depth == MAX_DEPTH)
        self->obstacle = too_much;
    return !self->obstacle;
}

static void read_file(walk *self, const char *path, const struct stat *facts) {
    text folder = {0}, contents = {0};
    text_append(&folder, path, (size_t)(strrchr(path, '/') + 1 - path));
    size_t number;
    if (folder.failed) {
        self->obstacle = short_of_memory;
    } else if (note_file(self, facts, folder.data, &number)) {
        if (text_load(&contents, path, MAX_BYTES) != 0)
            self->obstacle = "an included file cannot be read";
        self->bytes += contents.size;
        if (self->bytes > MAX_BYTES)
            self->obstacle = too_much;
        self->visit(self->user, INCLUDE_READ, number, &contents);
        self->depth++;
        scan(self, &contents, folder.data);
        self->depth--;
    }
    text_free(&contents);
    text_free(&folder);
}

/* Returns whether the folder has a file of this name. */
static bool try_folder(walk *self, const char *folder, const char *name, size_t length) {
    if (self->obstacle)
        return false;
    text path = {0};
    text_add(&path, "%s/", folder);
    text_append(&path, name, length);
    struct stat facts;
    bool exists = !path.failed && stat(path.data, &facts) == 0 && !S_ISDIR(facts.st_mode);
    if (path.failed)
        self->obstacle = short_of_memory;
    else if (!exists)
        self->visit(self->user, INCLUDE_ABSENT, 0, &no_contents);
    else if (S_ISREG(facts.st_mode))
        read_file(self, path.data, &facts);
    else
        self->obstacle = "it includes what is not a plain file";
    text_free(&path);
    return exists;
}

static bool try_name(walk *self, const char *folder, const char *name, size_t length) {
    if (name[0] == '/')
        return try_folder(self, "", name, length);
    bool found = folder && try_folder(self, folder, name, length);
    for (const char *const *option = self->options; *option; option++)
        if (text_starts(*option, "-I"))
            found |= try_folder(self, *option + 2, name, length);
    /* Some drivers add the current folder by themselves. */
    found |= try_folder(self, ".", name, length);
    return found;
}

void includes_splice_lines(char *data, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        size_t end = data[i] == '\\' ? i + 1 + strspn(data + i + 1, " \t") : i;
        if (end > i && (data[end] == '\n' || data[end] == '\r'))
            i = end + (data[end] == '\r' && data[end + 1] == '\n');
        else
            data[kept++] = (char)(data[i] == '\r' ? '\n' : data[i] ? data[i] : ' ');
    }
    data[kept] = '\0';
}

static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\f\v");
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (!end)
            return at;
        at = end + 2;
    }
}

/* What follows the word at `at`, if that is one of those that name a file. */
static const char *after_keyword(const char *at) {
    static const char *const keywords[] = {"include", "include_next", "import", "embed"};
    size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz_");
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strlen(keywords[i]) == length && memcmp(at, keywords[i], length) == 0)
            return skip_blanks(at + length);
    return NULL;
}

static void follow(walk *self, const char *folder, const char *at) {
    if (*at != '"' && *at != '<') {
        self->obstacle = "a macro names a file that it includes";
        return;
    }
    size_t length = strcspn(at + 1, *at == '"' ? "\"\n" : ">\n");
    if (length > 0 && !try_name(self, folder, at + 1, length))
        self->visit(self->user, INCLUDE_UNKNOWN, 0, &no_contents);
}

static void scan_directives(walk *self, const char *data, const char *folder) {
    if (strncmp(data, "\xef\xbb\xbf", 3) == 0)
        data += 3;
    /* A line may start inside a comment, and its directive after that comment's end. */
    for (const char *at = data; *at && !self->obstacle; at++) {
        if (at > data && at[-1] != '\n' && !(at - data >= 2 && at[-2] == '*' && at[-1] == '/'))
            continue;
        at += strspn(at, " \t\f\v");
        size_t mark = *at == '#' ? 1 : !strncmp(at, "%:", 2) ? 2 : !strncmp(at, "?\?=", 3) ? 3 : 0;
        const char *name = mark ? after_keyword(skip_blanks(at + mark)) : NULL;
        if (name)
            follow(self, folder, name);
        if (!*at)
            break;
    }
}

static void scan(walk *self, text *contents, const char *folder) {
    if (contents->size == 0 || self->obstacle)
        return;
    includes_splice_lines(contents->data, contents->size);
    scan_directives(self, contents->data, folder);
    const char *at = contents->data;
    while (!self->obstacle && (at = strstr(at, "__has_"))) {
        at += strlen("__has_");
        const char *bracket = after_keyword(at);
        if (bracket && *bracket == '(')
            follow(self, folder, skip_blanks(bracket + 1));
    }
}

/* Such as -include, -isystem, --include-path and @file. */
static bool names_other_files(const char *option) {
    static const char *const starts[] = {"-i",    "--include", "--pre-include", "-pre-include",
                                         "--sys", "-Wp,",      "-Xclang",       "@"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(option, starts[i]))
            return true;
    return false;
}

const char *includes_walk(const yoke_plugin_source *source, include_visitor *visit, void *user) {
    for (const char *const *option = source->options; *option; option++)
        if (names_other_files(*option))
            return "an option other than -I may name files";
    walk self = {.options = source->options, .visit = visit, .user = user};
    text contents = {0};
    text_append(&contents, source->data, source->size);
    if (contents.failed)
        return short_of_memory;
    scan(&self, &contents, NULL);
    text_free(&contents);
    text_free(&self.seen);
    return self.obstacle;
}

static bool look_in(const char *folder, size_t length, const char *name, char *path) {
    struct stat found;
    return snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) < PATH_MAX &&
           stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

bool includes_find(const char *name, const char *beside, const char *const *options, char *path) {
    if (name[0] == '/')
        return look_in("", 0, name + 1, path);
    const char *slash = beside ? strrchr(beside, '/') : NULL;
    if (slash && look_in(beside, (size_t)(slash - beside), name, path))
        return true;
    for (; *options; options++)
        if (text_starts(*options, "-I") && look_in(*options + 2, strlen(*options + 2), name, path))
            return true;
    return false;
}
