#include "host.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* A case's process cannot use its parent's context, so the settings are listed beforehand. */
static yoke_context *loader;
static yoke_setting *settings;
static size_t setting_count;
static yoke_mode mode;
/* A plugin given by its path is linked from a folder of its own, which leads the plugin_path. */
static char folder[PATH_MAX], link_path[PATH_MAX + 16];
static char *plugin_path;

const char *host_setting_text(const yoke_plugin *plugin, const char *key) {
    for (size_t i = 0; i < setting_count; i++)
        if (!strcmp(settings[i].section, plugin->name) && !strcmp(settings[i].key, key))
            return settings[i].value;
    return NULL;
}

static yoke_status open_context(const char *backend, const char *device, uint32_t flags,
                                yoke_context **context) {
    const char *keys[] = {"backend", "device", "plugin_path"};
    const char *values[] = {backend, device, plugin_path};
    size_t count = 0;
    for (size_t i = 0; i < 3; i++)
        if (values[i]) {
            keys[count] = keys[i];
            values[count++] = values[i];
        }
    return yoke_context_open_with(keys, values, count, flags, context);
}

yoke_status host_open_context(const yoke_plugin *plugin, const char *device,
                              yoke_context **context) {
    return open_context(plugin->name, device, 0, context);
}

/* Only of a file that libyoke has loaded, so its checks of the file and folder apply. */
static const yoke_plugin *descriptor_of(const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        return NULL;
    const yoke_plugin *(*entry)(void) =
        (const yoke_plugin *(*)(void))dlsym(library, "yoke_plugin_entry");
    dlclose(library);
    const yoke_plugin *plugin = entry ? entry() : NULL;
    return plugin && plugin->abi == YOKE_PLUGIN_ABI && plugin->name && plugin->ops ? plugin : NULL;
}

/* Walks the loaded plugins in the order that libyoke found them; `*at` starts as NULL. */
static const yoke_plugin *next_plugin(const struct link_map **at) {
    while ((*at = *at ? (*at)->l_next : _r_debug.r_map)) {
        const yoke_plugin *plugin = *(*at)->l_name ? descriptor_of((*at)->l_name) : NULL;
        if (plugin)
            return plugin;
    }
    return NULL;
}

static const yoke_plugin *complain(const char *subject, const char *reason) {
    (void)fprintf(stderr, "yoke-conform: %s: %s\n", subject, reason);
    return NULL;
}

static const yoke_plugin *load_name(const char *name) {
    if (open_context(NULL, NULL, YOKE_OPEN_NO_DEVICE, &loader) != YOKE_OK)
        return complain(name, yoke_last_error());
    const struct link_map *at = NULL;
    for (const yoke_plugin *plugin; (plugin = next_plugin(&at));)
        if (!strcasecmp(plugin->name, name))
            return plugin;
    yoke_context *context = NULL;
    if (open_context(name, NULL, 0, &context) != YOKE_OK)
        return complain(name, yoke_last_error());
    yoke_context_close(context);
    return complain(name, "expected the name of one backend, as yoke-info lists them");
}

static const yoke_plugin *load_file(const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return complain(path, strerror(errno));
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/yoke-conform-XXXXXX",
                   temporary && *temporary ? temporary : P_tmpdir);
    if (!mkdtemp(folder))
        return complain(folder, strerror(errno));
    (void)snprintf(link_path, sizeof link_path, "%s/plugin.so", folder);
    if (symlink(real, link_path) != 0)
        return complain(link_path, strerror(errno));
    plugin_path = folder;
    if (open_context("auto", NULL, YOKE_OPEN_NO_DEVICE, &loader) != YOKE_OK)
        return complain(path, yoke_last_error());
    const yoke_plugin *plugin = descriptor_of(real);
    if (plugin)
        return plugin;
    yoke_backend_info first = {.struct_size = sizeof first};
    bool explained = yoke_context_backend(loader, 0, &first) == YOKE_OK && first.problem;
    return complain(path, explained ? first.problem : "it is no yoke plugin");
}

static bool list_settings(void) {
    yoke_setting each = {.struct_size = sizeof each};
    while (yoke_context_setting(loader, setting_count, &each) == YOKE_OK) {
        yoke_setting *longer = reallocarray(settings, setting_count + 1, sizeof each);
        if (!longer)
            return false;
        settings = longer;
        settings[setting_count++] = each;
    }
    mode = yoke_context_mode(loader);
    return true;
}

const yoke_plugin *host_load(const char *target) {
    const char *ending = strrchr(target, '.');
    bool file = strchr(target, '/') || (ending && !strcmp(ending, ".so"));
    const yoke_plugin *plugin = file ? load_file(target) : load_name(target);
    return !plugin || list_settings() ? plugin : complain(target, strerror(ENOMEM));
}

void host_unload(void) {
    free(settings);
    yoke_context_close(loader);
    if (*link_path) {
        unlink(link_path);
        rmdir(folder);
    }
}

char *host_message(void) {
    static _Thread_local char message[2048];
    return message;
}

static yoke_status host_fail(yoke_status status, int64_t native, const char *message) {
    (void)native;
    size_t length = message ? strnlen(message, 2047) : 0;
    if (length)
        memmove(host_message(), message, length);
    host_message()[length] = '\0';
    return status;
}

static const char *host_last_error(void) {
    return host_message();
}

static const char *host_setting(const yoke_host *host, const char *key) {
    const char *text = host_setting_text(((const instance *)host)->plugin, key);
    return text ? text : "";
}

/* From the value's standard spelling. */
static int64_t number_of(const yoke_plugin_key *key, const char *text) {
    if (key->type == YOKE_KEY_SWITCH)
        return !strcmp(text, "on");
    if (key->type == YOKE_KEY_CHOICE) {
        int64_t index = 0;
        while (key->choices[index] && strcmp(key->choices[index], text) != 0)
            index++;
        return index;
    }
    if (key->type != YOKE_KEY_INTEGER && key->type != YOKE_KEY_SIZE)
        return 0;
    char *unit = NULL;
    int64_t number = strtoll(text, &unit, 10);
    return *unit ? number << 10 * (strcspn("KMGT", unit) + 1) : number;
}

static int64_t host_setting_number(const yoke_host *host, const char *name) {
    const yoke_plugin *plugin = ((const instance *)host)->plugin;
    for (size_t i = 0; i < plugin->key_count; i++) {
        yoke_plugin_key key;
        sized_read(&key, sizeof key, plugin->keys, i);
        if (!strcmp(key.name, name))
            return number_of(&key, host_setting(host, name));
    }
    return 0;
}

static yoke_mode host_mode(const yoke_host *host) {
    (void)host;
    return mode;
}

static void host_advise(const yoke_host *host, const char *advice) {
    (void)host;
    (void)advice;
}

/* Makes `other` the delegate, if it has a CPU device that takes the language. */
static void try_delegate(instance *self, const yoke_plugin *other, const char *language) {
    instance *made = malloc(sizeof *made);
    if (made && instance_open(made, other) == YOKE_OK) {
        yoke_device_info *info = &self->delegate_info;
        for (size_t i = 0; i < made->count; i++) {
            contract_read_device(other, made->infos, i, info);
            if (info->kind == YOKE_DEVICE_CPU && words_have(info->languages, language) &&
                made->ops.device_open(made->backend, i, &self->delegate_device) == YOKE_OK) {
                self->delegate = made;
                return;
            }
        }
        made->ops.close(made->backend);
    }
    free(made);
}

static yoke_status host_delegate(const yoke_host *host, const char *language,
                                 const yoke_plugin_ops **ops, yoke_plugin_device **device,
                                 const yoke_device_info **info) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    instance *self = (instance *)host;
    pthread_mutex_lock(&lock);
    const struct link_map *at = NULL;
    for (const yoke_plugin *other; !self->delegate && (other = next_plugin(&at));)
        if (strcmp(other->name, self->plugin->name) != 0 &&
            !(other->flags & YOKE_PLUGIN_EXPLICIT_ONLY) && words_have(other->languages, language))
            try_delegate(self, other, language);
    bool found = self->delegate && words_have(self->delegate->plugin->languages, language);
    pthread_mutex_unlock(&lock);
    if (!found)
        return yoke_plugin_fail(host, YOKE_ERROR_NO_DEVICE, 0,
                                "no other backend has a CPU device that takes %s", language);
    *ops = &self->delegate->ops;
    *device = self->delegate_device;
    *info = &self->delegate_info;
    return YOKE_OK;
}

yoke_status instance_open(instance *self, const yoke_plugin *plugin) {
    *self = (instance){.offered.host = {.struct_size = sizeof(yoke_host),
                                        .fail = host_fail,
                                        .last_error = host_last_error,
                                        .setting = host_setting,
                                        .setting_number = host_setting_number,
                                        .mode = host_mode,
                                        .advise = host_advise,
                                        .delegate = host_delegate},
                       .plugin = plugin};
    opencl_host_init(&self->offered, plugin->name);
    sized_read(&self->ops, sizeof self->ops, plugin->ops, 0);
    if (!self->ops.open)
        return host_fail(YOKE_ERROR_UNSUPPORTED, 0, "the plugin has no open");
    return self->ops.open(&self->offered.host, &self->backend, &self->infos, &self->count);
}

void instance_close(instance *self) {
    self->ops.close(self->backend);
    opencl_host_deinit(&self->offered);
    if (!self->delegate)
        return;
    self->delegate->ops.device_close(self->delegate_device);
    instance_close(self->delegate);
    free(self->delegate);
}
