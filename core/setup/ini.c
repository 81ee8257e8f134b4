/* Reads a config file with iniparser.
 *
 * iniparser gets a cleaned copy of the file, for three reasons. It knows neither byte-order marks
 * nor old Mac line ends. It keeps no line numbers, so each key and heading of the copy starts with
 * its own. And it reports a bad line by printing, so such lines are refused before it sees them.
 *
 * It also stops reading a value in silence, as at the # in /a#b. So each value that it returns is
 * compared with the original line, and anything left over must be a comment. */
#include "ini.h"

#include "common/text.h"
#include "common/words.h"
#include <errno.h>
#include <iniparser/iniparser.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_LINE_BYTES 1000 /* iniparser's limit is 1022, with the line's number */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define NO_BREAK_SPACE "\xC2\xA0" /* comes with text pasted from a web page */
#define COMMENT_MARKS "#;"

typedef struct ini_file {
    const char *path;
    char **lines;       /* by number; NULL for a blank line or a comment */
    size_t entry_count; /* headings and keys */
    text copy;
} ini_file;

static yoke_status refuse_file(const char *path, int problem) {
    if (problem == ENOMEM)
        return error_host_memory();
    if (problem == EFBIG)
        return error_set(YOKE_ERROR_CONFIG, "%s: a config file may have at most %d bytes", path,
                         MAX_CONFIG_BYTES);
    return error_set(YOKE_ERROR_CONFIG, "cannot read the config file %s: %s", path,
                     strerror(problem));
}

static yoke_status refuse_line(const ini_file *self, unsigned number, const char *problem) {
    return error_set(YOKE_ERROR_CONFIG, "%s:%u: %s: %.200s", self->path, number, problem,
                     self->lines[number]);
}

static bool is_blank_or_comment(const char *rest) {
    return strchr(COMMENT_MARKS, *text_skip_spaces(rest)) != NULL;
}

static yoke_status copy_line(ini_file *self, unsigned number, char *line) {
    /* Files that were joined have a mark in the middle too. */
    line = text_trim(text_starts(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line);
    if (is_blank_or_comment(line))
        return YOKE_OK;
    self->lines[number] = line;
    self->entry_count++;
    if (strlen(line) > MAX_LINE_BYTES)
        return refuse_line(self, number, "a line may have at most 1000 bytes");
    if (memmem(line, strcspn(line, COMMENT_MARKS "\"'"), NO_BREAK_SPACE, 2))
        return refuse_line(self, number, "this line has a no-break space; type a plain one");
    if (*line == '[') {
        char *name = line + 1 + strspn(line + 1, SPACES), *close = name + strcspn(name, "[]:");
        if (close == name || *close != ']' || !is_blank_or_comment(close + 1))
            return refuse_line(self, number, "expected a heading such as [yoke]");
        text_add(&self->copy, "[%u %.*s]\n", number, (int)(close - name), name);
        return YOKE_OK;
    }
    if (*line == '=' || line[strcspn(line, "=" COMMENT_MARKS)] != '=')
        return refuse_line(self, number, "expected key = value, a [heading] or a # comment");
    text_add(&self->copy, "%u %s\n", number, line);
    return YOKE_OK;
}

static yoke_status copy_lines(ini_file *self, char *rest) {
    for (unsigned number = 1; *rest; number++) {
        char *line = rest, *end = rest + strcspn(rest, "\r\n");
        rest = end + (text_starts(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        TRY(copy_line(self, number, line));
    }
    /* A backslash means nothing in yoke's files, but iniparser joins lines at one, and from 4.2 on
     * drops it within quotes. Values are taken from the original lines, where it still stands. */
    for (char *at = self->copy.data; at && (at = strchr(at, '\\'));)
        *at = '/';
    return self->copy.failed ? error_host_memory() : YOKE_OK;
}

/* iniparser has read `length` bytes of the value that is written at `start`. Returns why that is
 * not what the user meant, or NULL. */
static const char *misreading(const char *start, size_t length) {
    if (*start == '"' || *start == '\'') {
        if (!strchr(start + 1, *start))
            return "the quote is never closed";
        bool is_whole = strchr(start + 1, *start) == start + 1 + length &&
                        is_blank_or_comment(start + length + 2);
        return is_whole ? NULL : "text follows the closing quote";
    }
    if (text_starts(start, "\u201C") || text_starts(start, "\u2018"))
        return "these are typographic quotes; use \" or '";
    const char *rest = start + length;
    if (*rest && !strchr(SPACES, *rest) && !strchr(SPACES, rest[-1]))
        return "put a value with # or ; in quotes, or a space before a comment";
    return rest[-1] == '\\' ? "a value cannot go on in the next line; remove the \\" : NULL;
}

/* `name` is "NUMBER section:NUMBER key". */
static yoke_status visit_entry(const ini_file *self, char *name, size_t length, ini_visitor *visit,
                               void *user) {
    char *section = strsep(&name, ":"), *key = NULL;
    unsigned number = (unsigned)strtoul(name, &key, 10);
    char *value = strchr(self->lines[number], '=') + 1;
    value += strspn(value, SPACES);
    const char *problem = misreading(value, length);
    if (problem)
        return refuse_line(self, number, problem);
    value += *value == '"' || *value == '\'';
    value[length] = '\0';
    section += strspn(section, "0123456789");
    return visit(user, text_trim(section), text_trim(key), value, number);
}

static yoke_status visit_entries(const ini_file *self, const dictionary *entries,
                                 ini_visitor *visit, void *user) {
    size_t count = 0;
    for (size_t i = 0; entries && i < (size_t)entries->size; i++) {
        count += entries->key[i] && (entries->val[i] || !strchr(entries->key[i], ':'));
        if (entries->key[i] && entries->val[i])
            TRY(visit_entry(self, entries->key[i], strlen(entries->val[i]), visit, user));
    }
    /* Short of memory, iniparser drops a line and says nothing. */
    return count == self->entry_count ? YOKE_OK : error_host_memory();
}

/* iniparser loads only from a path, so the copy goes into a file in memory. */
static yoke_status parse_copy(const ini_file *self, ini_visitor *visit, void *user) {
    int file = memfd_create("yoke.conf", MFD_CLOEXEC);
    if (file < 0)
        return refuse_file(self->path, errno);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    yoke_status status;
    if (dprintf(file, "%s", self->copy.data) < 0 || access(path, R_OK) != 0) {
        status = error_set(YOKE_ERROR_CONFIG, "reading %s needs %s: %s", self->path, path,
                           strerror(errno));
    } else {
        dictionary *entries = iniparser_load(path);
        status = visit_entries(self, entries, visit, user);
        iniparser_freedict(entries);
    }
    close(file);
    return status;
}

static yoke_status parse(const char *path, text *contents, ini_visitor *visit, void *user) {
    if (strlen(contents->data) != contents->size)
        return error_set(YOKE_ERROR_CONFIG,
                         "%s: expected text, found NUL bytes, as in UTF-16; save it as UTF-8",
                         path);
    ini_file self = {.path = path, .lines = calloc(contents->size + 1, sizeof *self.lines)};
    yoke_status status = self.lines ? copy_lines(&self, contents->data) : error_host_memory();
    if (status == YOKE_OK && self.entry_count)
        status = parse_copy(&self, visit, user);
    text_free(&self.copy);
    free(self.lines);
    return status;
}

yoke_status ini_read(const char *path, bool required, ini_visitor *visit, void *user) {
    /* An optional file in a folder that the user cannot enter counts as missing too. */
    if (!required && access(path, F_OK) != 0)
        return YOKE_OK;
    text contents = {0};
    int problem = text_load(&contents, path, MAX_CONFIG_BYTES);
    yoke_status status = problem ? refuse_file(path, problem) : parse(path, &contents, visit, user);
    text_free(&contents);
    return status;
}
