#include "config.h"

#include "common/spelling.h"
#include "ini.h"
#include "path.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_OPTIONS 1024

#define KEY(key, kind, initial, text)                                                              \
    { .name = (key), .type = (kind), .default_value = (initial), .help = (text) }

static const yoke_plugin_key main_keys[] = {
    KEY("backend", KEY_BACKENDS, "auto", "auto, a backend's name, or names to try in order"),
    KEY("device", KEY_DEVICE, "auto",
        "auto, gpu, cpu, an index, backend:index, part of a name, or rank"),
    KEY("require_fp64", YOKE_KEY_SWITCH, "off", "choose only devices with double precision"),
    KEY("minimize_copies", YOKE_KEY_SWITCH, "on",
        "copy only what is stale; off uploads, downloads and waits at every launch"),
    KEY("trace", KEY_TRACE, "off", "print a line for each of: copies, launches, calls"),
    KEY("profile", YOKE_KEY_SWITCH, "off", "time each command, and print a timeline"),
    KEY("profile_file", KEY_PROFILE_FILE, "", "write the profile to this .json or .html file"),
    KEY("show_code", YOKE_KEY_SWITCH, "off", "print each source and the code made from it"),
    KEY("show_kernel_model", YOKE_KEY_SWITCH, "off", "print each kernel's signature and access"),
    KEY("show_compute_model", YOKE_KEY_SWITCH, "off",
        "print each compute bracket's commands and dependencies as Graphviz DOT"),
    KEY("info", YOKE_KEY_SWITCH, "off", "print the chosen device, and why"),
    KEY("synchronous", YOKE_KEY_SWITCH, "off",
        "wait after each command, so that a fault names its kernel"),
    KEY("tune", YOKE_KEY_SWITCH, "off", "find the best group at a kernel's first large launch"),
    KEY("plugin_path", KEY_FOLDERS, "",
        "folders, separated by ':', to search for plugins before the installed one"),
    KEY("cache_dir", KEY_CACHE_DIR, "on", "the folder for compiled kernels, or off"),
    KEY("cache_size", YOKE_KEY_SIZE, "512M", "the most that the cache keeps"),
    KEY("memory_limit", KEY_LIMIT, "off", "the most memory to use on each device, or off"),
    {.name = "array_language",
     .type = YOKE_KEY_CHOICE,
     .default_value = "auto",
     .help = "the language of the kernels of arrays, on a device that takes both",
     .choices = (const char *const[]){"auto", "opencl", "cuda", NULL}},
};

/* Where some assignments come from. */
typedef struct layer {
    config *config;
    const char *origin;
    const char *folder; /* a file's; NULL for the options */
    bool beats_variables;
    bool expands; /* the file has expand_variables = on; format 1 took a $ as it stood */
} layer;

typedef struct assignment {
    list link;
    const layer *layer;
    const char *section, *key, *value, *place;
    bool adds; /* "key += value" */
} assignment;

/* expand_variables is no setting of the context: it only says how to read the file that has it. */
static yoke_status set_expansion(layer *file, const assignment *item) {
    static const yoke_plugin_key key = {.type = YOKE_KEY_SWITCH};
    key_value value;
    yoke_status status = value_parse(&file->config->pool, &key, item->value, NULL, &value);
    if (status)
        return error_wrap(status, "%s: %s: %s", item->place, item->key, yoke_last_error());
    file->expands = value.number;
    return YOKE_OK;
}

static yoke_status add_assignment(void *user, const char *section, const char *key,
                                  const char *value, unsigned line) {
    layer *from = user;
    arena *pool = &from->config->pool;
    assignment *item = arena_array(pool, 1, sizeof *item);
    char *name = arena_copy(pool, key);
    if (!item || !name)
        return error_host_memory();
    name = text_lower(text_trim(name));
    char *plus = strrchr(name, '+');
    bool adds = plus && !plus[1];
    if (adds) {
        *plus = '\0';
        name = text_trim(name);
    }
    if (!*section)
        section = MAIN_SECTION;
    char *dot = strchr(name, '.');
    if (dot && dot != name && strcmp(section, MAIN_SECTION) == 0) {
        *dot = '\0';
        section = name;
        name = dot + 1;
    }
    *item = (assignment){
        .layer = from,
        .section = arena_copy(pool, section),
        .key = name,
        .adds = adds,
        .value = arena_copy(pool, value),
        .place = line ? arena_format(pool, "%s:%u", from->origin, line) : from->origin,
    };
    if (!item->section || !item->value || !item->place)
        return error_host_memory();
    if (from->folder && strcmp(section, MAIN_SECTION) == 0 && strcmp(name, "expand_variables") == 0)
        return set_expansion(from, item);
    list_append(&from->config->assignments, &item->link);
    return YOKE_OK;
}

enum { FILE_REQUIRED = 1 << 0, FILE_BEATS_VARIABLES = 1 << 1 };

static yoke_status read_file(config *self, const char *path, unsigned flags) {
    layer *from = arena_array(&self->pool, 1, sizeof *from);
    if (!from)
        return error_host_memory();
    *from = (layer){.config = self, .beats_variables = flags & FILE_BEATS_VARIABLES};
    TRY(path_absolute(&self->pool, path, NULL, &from->origin));
    int folder_length = (int)(strrchr(from->origin, '/') - from->origin);
    from->folder = arena_format(&self->pool, "%.*s", folder_length, from->origin);
    if (!from->folder)
        return error_host_memory();
    return ini_read(from->origin, flags & FILE_REQUIRED, add_assignment, from);
}

static yoke_status read_system_files(config *self) {
    TRY(read_file(self, YOKE_SYSCONFDIR "/yoke/yoke.conf", 0));
    char **paths = NULL;
    TRY(folder_list(&self->pool, YOKE_SYSCONFDIR "/yoke/conf.d", ".conf", &paths));
    for (; paths && *paths; paths++)
        TRY(read_file(self, *paths, 0));
    return YOKE_OK;
}

static yoke_status read_user_files(config *self) {
    const char *path = NULL;
    TRY(path_of_user(&self->pool, "XDG_CONFIG_HOME", ".config", "yoke/yoke.conf", &path));
    if (path)
        TRY(read_file(self, path, 0));
    path = secure_getenv("YOKE_CONFIG");
    yoke_status status = path && *path ? read_file(self, path, FILE_REQUIRED) : YOKE_OK;
    return status == YOKE_OK ? status
                             : error_wrap(status, "%s (from YOKE_CONFIG)", yoke_last_error());
}

static bool names_file(const char *key) {
    return strcasecmp(key, "config") == 0;
}

static yoke_status read_options(config *self, const char *const *keys, const char *const *values,
                                size_t count) {
    if (count > MAX_OPTIONS)
        return error_set(YOKE_ERROR_CONFIG, "%zu options are more than the limit of %d", count,
                         MAX_OPTIONS);
    for (size_t i = 0; i < count; i++)
        if (names_file(keys[i]) && *values[i])
            TRY(read_file(self, values[i], FILE_REQUIRED | FILE_BEATS_VARIABLES));
    layer *from = arena_array(&self->pool, 1, sizeof *from);
    if (!from)
        return error_host_memory();
    *from = (layer){.config = self, .origin = "option", .beats_variables = true};
    for (size_t i = 0; i < count; i++)
        if (!names_file(keys[i]))
            TRY(add_assignment(from, "", keys[i], values[i], 0));
    return YOKE_OK;
}

const config_setting *config_find(const config_section *section, const char *key) {
    for (size_t i = 0; key && i < section->count; i++)
        if (strcmp(section->key_names[i], key) == 0)
            return &section->settings[i];
    return NULL;
}

static yoke_status refuse_key(const config *self, const config_section *section,
                              const assignment *item) {
    phrase hint = {0};
    if (config_find(&self->main, item->key)) {
        phrase_add(&hint, "; it belongs in [" MAIN_SECTION "]");
    } else if (!section->count) {
        phrase_add(&hint, ", which has no keys");
    } else if (!phrase_add_nearest(&hint, item->key, section->key_names, section->count)) {
        phrase_add(&hint, "; its keys are ");
        phrase_add_list(&hint, section->key_names, section->count);
    }
    return error_set(YOKE_ERROR_CONFIG, "%s: unknown key '%.200s' in [%s]%s", item->place,
                     item->key, section->name, hint.text);
}

static yoke_status parse(config *self, const assignment *item, config_setting *setting) {
    yoke_key_type type = setting->key->type;
    if (item->adds && type != KEY_FOLDERS)
        return error_set(YOKE_ERROR_CONFIG, "only plugin_path can be added to with +=; use =");
    const char *value = item->value;
    bool is_path = type == YOKE_KEY_PATH || type == KEY_FOLDERS || type == KEY_PROFILE_FILE ||
                   type == KEY_CACHE_DIR;
    if (is_path && item->layer->expands && *value)
        TRY(path_expand(&self->pool, value, &value));
    return value_parse(&self->pool, setting->key, value, item->layer->folder, &setting->value);
}

static yoke_status assign(config *self, config_section *section, const assignment *item) {
    config_setting *setting = (config_setting *)config_find(section, item->key);
    if (!setting)
        return refuse_key(self, section, item);
    const char *earlier = setting->value.text;
    yoke_status status = parse(self, item, setting);
    if (status != YOKE_OK)
        return error_wrap(status, "%s: [%s] %s: %s", item->place, section->name, item->key,
                          yoke_last_error());
    if (item->adds && *earlier)
        setting->value.text = arena_format(&self->pool, "%s%s%s", earlier,
                                           *setting->value.text ? ":" : "", setting->value.text);
    if (!setting->value.text)
        return error_host_memory();
    setting->origin = item->layer->origin;
    setting->place = item->place;
    return YOKE_OK;
}

static yoke_status apply_assignments(config *self, config_section *section, bool beats_variables) {
    LIST_EACH (link, &self->assignments) {
        const assignment *item = LIST_ITEM(link, assignment, link);
        if (item->layer->beats_variables == beats_variables &&
            strcmp(item->section, section->name) == 0)
            TRY(assign(self, section, item));
    }
    return YOKE_OK;
}

/* Variables are looked up by key, so one that names no key is never seen. */
static yoke_status apply_variables(config *self, config_section *section) {
    for (size_t i = 0; i < section->count; i++) {
        const char *key = section->key_names[i];
        char *name = section == &self->main
                         ? arena_format(&self->pool, "YOKE_%s", key)
                         : arena_format(&self->pool, "YOKE_%s_%s", section->name, key);
        if (!name)
            return error_host_memory();
        const char *value = secure_getenv(text_upper(name));
        const layer from = {.origin = name};
        assignment item = {.layer = &from, .key = key, .value = value, .place = name};
        if (value && *value)
            TRY(assign(self, section, &item));
    }
    return YOKE_OK;
}

yoke_status config_resolve(config *self, const char *name, const yoke_plugin_key *keys,
                           size_t count, config_section *section) {
    config_setting *settings = arena_array(&self->pool, count, sizeof *settings);
    const char **key_names = arena_array(&self->pool, count, sizeof *key_names);
    if (!settings || !key_names)
        return error_host_memory();
    for (size_t i = 0; i < count; i++) {
        key_names[i] = keys[i].name;
        settings[i] = (config_setting){.key = &keys[i], .origin = "default", .place = "default"};
        TRY(value_default(&self->pool, &keys[i], &settings[i].value));
    }
    *section = (config_section){name, settings, key_names, count};
    TRY(apply_assignments(self, section, false));
    TRY(apply_variables(self, section));
    return apply_assignments(self, section, true);
}

yoke_status config_check_spelling(const config *self, const config_section *section,
                                  const char *const *present) {
    LIST_EACH (link, &self->assignments) {
        const assignment *item = LIST_ITEM(link, assignment, link);
        if (strcmp(item->section, MAIN_SECTION) != 0 && !words_have(present, item->section) &&
            spelling_nearest(item->section, &section->name, 1) && config_find(section, item->key))
            return error_set(YOKE_ERROR_CONFIG,
                             "%s: key '%s' is in the unknown section [%s]; did you mean [%s]?",
                             item->place, item->key, item->section, section->name);
    }
    return YOKE_OK;
}

bool config_find_ignored(const config *self, const char *const *present, size_t index,
                         yoke_setting *setting) {
    static const char *const main_name = MAIN_SECTION;
    LIST_EACH (link, &self->assignments) {
        const assignment *item = LIST_ITEM(link, assignment, link);
        if (strcmp(item->section, main_name) == 0 || words_have(present, item->section) ||
            index-- > 0)
            continue;
        const char *nearest = spelling_nearest(item->section, present, words_count(present));
        if (!nearest)
            nearest = spelling_nearest(item->section, &main_name, 1);
        *setting = (yoke_setting){sizeof *setting, item->section, item->key,
                                  item->value,     item->place,   nearest ? nearest : ""};
        return true;
    }
    return false;
}

/* Naming a file asks for the profile, unless `profile` itself is set. */
static void imply_profile(config *self) {
    config_setting *profile = (config_setting *)config_find(&self->main, "profile");
    const config_setting *file = config_find(&self->main, "profile_file");
    if (*file->value.text && strcmp(profile->origin, "default") == 0)
        *profile = (config_setting){profile->key, {"on", 1}, file->origin, file->place};
}

yoke_status config_read(config *self, const char *const *keys, const char *const *values,
                        size_t count) {
    *self = (config){0};
    list_init(&self->assignments);
    TRY(read_system_files(self));
    TRY(read_user_files(self));
    TRY(read_options(self, keys, values, count));
    TRY(config_resolve(self, MAIN_SECTION, main_keys, COUNT_OF(main_keys), &self->main));
    imply_profile(self);
    return YOKE_OK;
}

void config_free(config *self) {
    arena_free(&self->pool);
}

yoke_mode config_mode(const config *self) {
    static const struct {
        const char *key;
        yoke_mode bit;
    } switches[] = {
        {"require_fp64", YOKE_MODE_REQUIRE_FP64},
        {"minimize_copies", YOKE_MODE_MINIMIZE_COPIES},
        {"profile", YOKE_MODE_PROFILE},
        {"show_code", YOKE_MODE_SHOW_CODE},
        {"show_kernel_model", YOKE_MODE_SHOW_KERNEL_MODEL},
        {"show_compute_model", YOKE_MODE_SHOW_COMPUTE_MODEL},
        {"info", YOKE_MODE_INFO},
        {"synchronous", YOKE_MODE_SYNCHRONOUS},
        {"tune", YOKE_MODE_TUNE},
    };
    yoke_mode mode = (yoke_mode)config_find(&self->main, "trace")->value.number;
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (config_find(&self->main, switches[i].key)->value.number)
            mode |= switches[i].bit;
    return mode;
}
