#include "value.h"

#include "path.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_VALUE_BYTES 4096
#define DIGITS "0123456789"

static const char size_units[] = "KMGT";

/* One conversion. */
typedef struct reading {
    arena *pool;
    const yoke_plugin_key *key;
    const char *text;
    char *word; /* a trimmed, lower-case copy, to cut up */
    const char *folder;
    key_value *value;
} reading;

static yoke_status give(const reading *self, const char *text, int64_t number) {
    *self->value = (key_value){text, number};
    return text ? YOKE_OK : error_host_memory();
}

static yoke_status refuse(const char *expected, const char *found, const char *const *valid) {
    phrase hint = {0};
    phrase_add_nearest(&hint, found, valid, words_count(valid));
    return error_set(YOKE_ERROR_CONFIG, "expected %s, found '%.200s'%s", expected, found,
                     hint.text);
}

static bool is_on(const char *word) {
    return words_have((const char *const[]){"on", "yes", "true", "1", NULL}, word);
}

static bool is_off(const char *word) {
    return words_have((const char *const[]){"off", "no", "false", "0", NULL}, word);
}

static yoke_status read_switch(const reading *self) {
    if (is_on(self->word))
        return give(self, "on", 1);
    if (is_off(self->word))
        return give(self, "off", 0);
    return refuse("on or off", self->text, (const char *const[]){"off", "on", NULL});
}

static yoke_status read_integer(const reading *self) {
    bool bounded = self->key->min || self->key->max;
    int64_t min = bounded ? self->key->min : INT64_MIN, max = bounded ? self->key->max : INT64_MAX;
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(self->word, &end, 10);
    if (errno || *end || end == self->word || number < min || number > max)
        return error_set(YOKE_ERROR_CONFIG,
                         "expected a whole number from %" PRId64 " to %" PRId64 ", found '%.200s'",
                         min, max, self->text);
    return give(self, arena_format(self->pool, "%" PRId64, number), number);
}

/* The power of two that "", "b", "m", "mb" or "mib" stands for, or -1. */
static int unit_shift(const char *unit) {
    if (!*unit || strcmp(unit, "b") == 0)
        return 0;
    const char *at = strchr(size_units, *unit - 'a' + 'A');
    if (!at || !*at || !words_have((const char *const[]){"", "b", "ib", NULL}, unit + 1))
        return -1;
    return 10 * (int)(at - size_units + 1);
}

/* By hand, since strtod follows the locale and rounds. A fraction has one or two digits, so that
 * "1.024M" cannot be a misread thousands separator. */
static bool size_of(char *word, int64_t *bytes) {
    char *rest = word + strspn(word, DIGITS), *unit = rest;
    int64_t hundredths = 0;
    if (*rest == '.') {
        size_t places = strspn(rest + 1, DIGITS);
        if (places < 1 || places > 2)
            return false;
        hundredths = (rest[1] - '0') * 10 + (places == 2 ? rest[2] - '0' : 0);
        unit = rest + 1 + places;
    }
    int shift = unit_shift(text_trim(unit));
    *rest = '\0';
    uint64_t whole;
    if (shift < 0 || (hundredths && !shift) || !text_number(word, &whole) ||
        whole > (uint64_t)(INT64_MAX >> shift))
        return false;
    *bytes = (int64_t)(whole << shift) + (hundredths << shift) / 100;
    return true;
}

static const char *spell_size(arena *pool, int64_t bytes) {
    int unit = -1;
    for (; bytes && bytes % 1024 == 0 && size_units[unit + 1]; unit++)
        bytes /= 1024;
    return arena_format(pool, "%" PRId64 "%.1s", bytes, unit < 0 ? "" : size_units + unit);
}

static yoke_status read_size(const reading *self) {
    int64_t bytes, max = self->key->max ? self->key->max : INT64_MAX;
    if (!size_of(self->word, &bytes))
        return refuse("a size such as 4096, 512M or 1.5G", self->text, NULL);
    if (bytes < self->key->min || bytes > max)
        return error_set(YOKE_ERROR_CONFIG,
                         "expected from %" PRId64 " to %" PRId64 " bytes, found '%.200s'",
                         self->key->min, max, self->text);
    return give(self, spell_size(self->pool, bytes), bytes);
}

static yoke_status read_choice(const reading *self) {
    const char *const *choices = self->key->choices;
    size_t count = words_count(choices);
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(choices[i], self->word) == 0)
            return give(self, choices[i], (int64_t)i);
    phrase expected = {0};
    phrase_add(&expected, "one of ");
    phrase_add_list(&expected, choices, count);
    return refuse(expected.text, self->text, choices);
}

static yoke_status read_path(const reading *self) {
    if (!*self->text)
        return give(self, "", 0);
    if (strcmp(self->word, "off") == 0)
        return give(self, "off", 0);
    return path_absolute(self->pool, self->text, self->folder, &self->value->text);
}

static yoke_status read_backends(const reading *self) {
    const char *expected = "auto, a backend's name or a list of names";
    phrase names = {0};
    size_t count = 0;
    bool automatic = false;
    char *rest = self->word;
    for (char *name; (name = strtok_r(rest, SPACES ",", &rest)); count++) {
        if (!text_is_name(name, ""))
            return refuse(expected, self->text, NULL);
        automatic |= strcmp(name, "auto") == 0;
        phrase_add(&names, "%s%s", count ? "," : "", name);
    }
    if (!count || (automatic && count > 1))
        return refuse(expected, self->text, NULL);
    return give(self, arena_copy(self->pool, names.text), 0);
}

static yoke_status read_device(const reading *self) {
    if (!*self->word)
        return refuse("auto, gpu, cpu, rank, an index, backend:index or part of a name", "", NULL);
    return give(self, self->word, 0);
}

static yoke_status read_trace(const reading *self) {
    static const char *const names[] = {"copies", "launches", "calls", "off", "on", NULL};
    static const int64_t bits[] = {YOKE_MODE_TRACE_COPIES, YOKE_MODE_TRACE_LAUNCHES,
                                   YOKE_MODE_TRACE_CALLS};
    const char *expected = "on, off or a list of copies, launches and calls";
    if (is_off(self->word))
        return give(self, "off", 0);
    int64_t mode = is_on(self->word) ? YOKE_MODE_TRACE : 0;
    char *rest = mode ? strchr(self->word, '\0') : self->word;
    for (char *name; (name = strtok_r(rest, SPACES ",", &rest));) {
        size_t i = 0;
        while (i < COUNT_OF(bits) && strcmp(names[i], name) != 0)
            i++;
        if (i == COUNT_OF(bits))
            return refuse(expected, name, words_have(names, name) ? NULL : names);
        mode |= bits[i];
    }
    if (!mode)
        return refuse(expected, self->text, NULL);
    phrase list = {0};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        if (mode & bits[i])
            phrase_add(&list, "%s%s", list.length ? "," : "", names[i]);
    return give(self, mode == YOKE_MODE_TRACE ? "on" : arena_copy(self->pool, list.text), mode);
}

static yoke_status read_profile_file(const reading *self) {
    const char *ending = strrchr(self->text, '.');
    if (*self->text && !(ending && (!strcasecmp(ending, ".json") || !strcasecmp(ending, ".html"))))
        return refuse("a path that ends in .json or .html", self->text, NULL);
    return read_path(self);
}

/* Unlike in PATH, an empty entry does not stand for the current folder. */
static yoke_status read_folders(const reading *self) {
    phrase folders = {0};
    char *rest = arena_copy(self->pool, self->text);
    if (!rest)
        return error_host_memory();
    for (char *entry; (entry = strtok_r(rest, ":", &rest));) {
        const char *folder = text_trim(entry);
        if (!*folder)
            continue;
        TRY(path_absolute(self->pool, folder, self->folder, &folder));
        if (strchr(folder, ':'))
            return refuse("folders with no ':' in their paths", folder, NULL);
        phrase_add(&folders, "%s%s", folders.length ? ":" : "", folder);
    }
    if (folders.length == sizeof folders.text - 1)
        return refuse("fewer or shorter folders", self->text, NULL);
    return give(self, arena_copy(self->pool, folders.text), 0);
}

static yoke_status read_cache_dir(const reading *self) {
    if (!*self->word)
        return refuse("a folder or off", "", NULL);
    if (is_off(self->word))
        return give(self, "off", 0);
    if (!is_on(self->word))
        return read_path(self);
    const char *usual = NULL;
    TRY(path_of_user(self->pool, "XDG_CACHE_HOME", ".cache", "yoke", &usual));
    return give(self, usual ? usual : "off", 0);
}

static yoke_status read_limit(const reading *self) {
    if (!is_off(self->word))
        TRY(read_size(self));
    return self->value->number ? YOKE_OK : give(self, "off", 0);
}

static yoke_status read_by_type(const reading *self) {
    static const struct {
        yoke_key_type type;
        yoke_status (*read)(const reading *self);
    } readers[] = {
        {YOKE_KEY_SWITCH, read_switch}, {YOKE_KEY_INTEGER, read_integer},
        {YOKE_KEY_SIZE, read_size},     {YOKE_KEY_CHOICE, read_choice},
        {YOKE_KEY_PATH, read_path},     {KEY_BACKENDS, read_backends},
        {KEY_DEVICE, read_device},      {KEY_TRACE, read_trace},
        {KEY_FOLDERS, read_folders},    {KEY_PROFILE_FILE, read_profile_file},
        {KEY_LIMIT, read_limit},        {KEY_CACHE_DIR, read_cache_dir},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].type == self->key->type)
            return readers[i].read(self);
    return give(self, arena_copy(self->pool, self->text), 0);
}

static yoke_status convert(arena *pool, const yoke_plugin_key *key, const char *text,
                           const char *folder, key_value *value) {
    if (strnlen(text, MAX_VALUE_BYTES) == MAX_VALUE_BYTES)
        return error_set(YOKE_ERROR_CONFIG, "the value is longer than the limit of %d bytes",
                         MAX_VALUE_BYTES - 1);
    char *word = arena_copy(pool, text);
    if (!word)
        return error_host_memory();
    *value = (key_value){"", 0};
    return read_by_type(&(reading){pool, key, text, text_lower(text_trim(word)), folder, value});
}

yoke_status value_parse(arena *pool, const yoke_plugin_key *key, const char *text,
                        const char *folder, key_value *value) {
    TRY(convert(pool, key, text, folder, value));
    const char *expected = key->check ? key->check(value->text) : NULL;
    return expected ? refuse(expected, text, NULL) : YOKE_OK;
}

yoke_status value_default(arena *pool, const yoke_plugin_key *key, key_value *value) {
    const char *text = key->default_value;
    if (text && key->type != YOKE_KEY_PATH)
        return convert(pool, key, text, NULL, value);
    *value = (key_value){text ? text : "", 0};
    if (key->type == YOKE_KEY_CHOICE)
        value->text = key->choices[0];
    if (key->type == YOKE_KEY_SWITCH)
        value->text = "off";
    if (key->type == YOKE_KEY_INTEGER || key->type == YOKE_KEY_SIZE)
        value->text = "0";
    return YOKE_OK;
}
