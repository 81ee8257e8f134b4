/* iniparser reports a bad line by printing, through a callback that the whole process shares, and
 * misreads some others in silence. So it gets a copy of the file that holds only the lines that it
 * reads rightly; any other line is refused here. In the copy each key and heading starts with
 * its line's number, which iniparser would not keep. */
#include "ini.h"

#include "common/arena.h"
#include "common/words.h"
#include <errno.h>
#include <iniparser/iniparser.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_LINE_BYTES 1000 /* iniparser's limit is 1022, with the line's number */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0" /* comes with text pasted from a web page */
#define COMMENT_MARKS "#;"

typedef struct ini_copy {
    const char *path;
    unsigned line;
    size_t entry_count;
    int file;
} ini_copy;

static yoke_status refuse_file(const char *path) {
    if (errno == ENOMEM)
        return error_host_memory();
    return error_set(YOKE_ERROR_CONFIG, "cannot read the config file %s: %s", path,
                     strerror(errno));
}

static yoke_status refuse_line(const ini_copy *copy, const char *line, const char *problem) {
    return error_set(YOKE_ERROR_CONFIG, "%s:%u: %s: %.200s", copy->path, copy->line, problem, line);
}

/* `text` has room for MAX_CONFIG_BYTES and a NUL. */
static yoke_status read_text(FILE *file, const char *path, char *text) {
    size_t size = fread(text, 1, MAX_CONFIG_BYTES + 1, file);
    if (ferror(file))
        return refuse_file(path);
    if (size > MAX_CONFIG_BYTES)
        return error_set(YOKE_ERROR_CONFIG, "%s: a config file may have at most %d bytes", path,
                         MAX_CONFIG_BYTES);
    if (memchr(text, '\0', size))
        return error_set(YOKE_ERROR_CONFIG,
                         "%s: expected text, found NUL bytes, as in UTF-16; save it as UTF-8",
                         path);
    text[size] = '\0';
    return YOKE_OK;
}

static bool is_blank_or_comment(const char *text) {
    text += strspn(text, SPACES);
    return !*text || strchr(COMMENT_MARKS, *text);
}

static yoke_status copy_heading(ini_copy *copy, char *line) {
    char *close = strchr(line, ']');
    if (!close || !is_blank_or_comment(close + 1) || line + 1 + strspn(line + 1, SPACES) == close ||
        line + 1 + strcspn(line + 1, "[]:") != close)
        return refuse_line(copy, line, "expected a heading such as [yoke]");
    close[1] = '\0';
    copy->entry_count++;
    return dprintf(copy->file, "[%u %s\n", copy->line, line + 1) < 0 ? refuse_file(copy->path)
                                                                     : YOKE_OK;
}

/* Cuts off the comment. Returns what is wrong with the value, or NULL. */
static const char *tidy_value(char *value) {
    if (*value == '"' || *value == '\'') {
        char *close = strchr(value + 1, *value);
        if (!close)
            return "the quote is never closed";
        if (!is_blank_or_comment(close + 1))
            return "text follows the closing quote";
        close[1] = '\0';
        return NULL;
    }
    if (strncmp(value, "\u201C", 3) == 0 || strncmp(value, "\u2018", 3) == 0)
        return "these are typographic quotes; use \" or '";
    char *end = value + strcspn(value, COMMENT_MARKS);
    if (*end && !strchr(SPACES, end[-1]))
        return "put a value with # or ; in quotes, or a space before a comment";
    while (end > value && strchr(SPACES, end[-1]))
        end--;
    if (end > value && end[-1] == '\\')
        return "a value cannot go on in the next line; remove the \\";
    *end = '\0';
    return NULL;
}

static yoke_status copy_assignment(ini_copy *copy, char *line) {
    char *equals = line + strcspn(line, "=" COMMENT_MARKS);
    if (*equals != '=' || equals == line)
        return refuse_line(copy, line, "expected key = value, a [heading] or a # comment");
    const char *problem = tidy_value(equals + 1 + strspn(equals + 1, SPACES));
    if (problem)
        return refuse_line(copy, line, problem);
    copy->entry_count++;
    return dprintf(copy->file, "%u %s\n", copy->line, line) < 0 ? refuse_file(copy->path) : YOKE_OK;
}

static yoke_status copy_line(ini_copy *copy, char *line) {
    /* Files that were joined have a mark in the middle too. */
    if (strncmp(line, BYTE_ORDER_MARK, 3) == 0)
        line += 3;
    line = text_trim(line);
    if (is_blank_or_comment(line))
        return YOKE_OK;
    if (strlen(line) > MAX_LINE_BYTES)
        return error_set(YOKE_ERROR_CONFIG, "%s:%u: a line may have at most %d bytes", copy->path,
                         copy->line, MAX_LINE_BYTES);
    if (memmem(line, strcspn(line, COMMENT_MARKS "\"'"), NO_BREAK_SPACE, 2))
        return refuse_line(copy, line, "this line has a no-break space; type a plain one");
    return *line == '[' ? copy_heading(copy, line) : copy_assignment(copy, line);
}

static yoke_status copy_lines(ini_copy *copy, char *text) {
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        copy->line++;
        TRY(copy_line(copy, line));
    }
    return YOKE_OK;
}

/* Short of memory, iniparser drops a line and says nothing. */
static bool is_complete(const ini_copy *copy, const dictionary *entries) {
    size_t count = 0;
    for (size_t i = 0; i < (size_t)entries->size; i++)
        count += entries->key[i] && (entries->val[i] || !strchr(entries->key[i], ':'));
    return count == copy->entry_count;
}

/* The dictionary holds "line section" for a heading and "line section:line key" for a key, in the
 * file's order. */
static yoke_status visit_keys(dictionary *entries, ini_visitor *visit, void *user) {
    for (size_t i = 0; i < (size_t)entries->size; i++) {
        char *colon = entries->key[i] ? strchr(entries->key[i], ':') : NULL;
        if (!colon)
            continue;
        *colon = '\0';
        char *section = entries->key[i] + strspn(entries->key[i], "0123456789"), *key = NULL;
        unsigned line = (unsigned)strtoul(colon + 1, &key, 10);
        TRY(visit(user, text_trim(section), text_trim(key), entries->val[i], line));
    }
    return YOKE_OK;
}

static yoke_status parse_copy(const ini_copy *copy, ini_visitor *visit, void *user) {
    if (!copy->entry_count)
        return YOKE_OK;
    char path[32]; /* iniparser loads only from a path */
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", copy->file);
    if (access(path, R_OK) != 0)
        return error_set(YOKE_ERROR_CONFIG, "reading %s needs %s: %s", copy->path, path,
                         strerror(errno));
    dictionary *entries = iniparser_load(path);
    if (!entries)
        return error_host_memory();
    yoke_status status =
        is_complete(copy, entries) ? visit_keys(entries, visit, user) : error_host_memory();
    iniparser_freedict(entries);
    return status;
}

static yoke_status parse_text(const char *path, char *text, ini_visitor *visit, void *user) {
    ini_copy copy = {.path = path, .file = memfd_create("yoke.conf", MFD_CLOEXEC)};
    if (copy.file < 0)
        return refuse_file(path);
    yoke_status status = copy_lines(&copy, text);
    if (status == YOKE_OK)
        status = parse_copy(&copy, visit, user);
    close(copy.file);
    return status;
}

yoke_status ini_read(const char *path, bool required, ini_visitor *visit, void *user) {
    /* A folder that this user cannot enter, such as another's home, hides no file of theirs. */
    if (!required && access(path, F_OK) != 0)
        return YOKE_OK;
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse_file(path);
    char *text = malloc(MAX_CONFIG_BYTES + 1);
    yoke_status status = text ? read_text(file, path, text) : error_host_memory();
    (void)fclose(file);
    if (status == YOKE_OK)
        status = parse_text(path, text, visit, user);
    free(text);
    return status;
}
