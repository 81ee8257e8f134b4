/* Files, plugins and questions that the tests of this folder share. */
#ifndef TESTS_SETUP_FIXTURE_H
#define TESTS_SETUP_FIXTURE_H

#include "support.h"
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_refused(options, status, text)                                                      \
    assert_fails(yoke_context_open(options, &(yoke_context *){NULL}), status, text)

static inline void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

/* The text lasts for the next seven calls. */
__attribute__((format(printf, 1, 2))) static inline const char *text_of(const char *format, ...) {
    static char texts[8][2 * PATH_MAX];
    static unsigned turn;
    char *text = texts[turn++ % 8];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(text, sizeof *texts, format, values);
    va_end(values);
    return text;
}

static inline const char *here(const char *name) {
    char folder[PATH_MAX];
    return text_of("%s/%s", getcwd(folder, sizeof folder) ? folder : "?", name);
}

/* Makes the folders that lead to it too. */
static inline void write_bytes(const char *path, const void *data, size_t size) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char folder[PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0755);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(chmod(path, 0644), 0);
}

static inline void write_file(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

/* The bytes, and a NUL, last until the next call. */
static inline char *read_file(const char *path, size_t *size) {
    static char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    *size = fread(bytes, 1, sizeof bytes - 1, file);
    assert_true(feof(file));
    assert_int_equal(fclose(file), 0);
    bytes[*size] = '\0';
    return bytes;
}

static inline char *fake_plugin(size_t *size) {
    return read_file(text_of("%s/tests/setup/.libs/fake.so", getenv("TOP_BUILDDIR")), size);
}

static inline void install_fake(const char *path) {
    size_t size = 0;
    const char *bytes = fake_plugin(&size);
    write_bytes(path, bytes, size);
}

/* What the fakes did since the last call: + and - for a driver, ( and ) for a device. */
static inline const char *take_events(void) {
    size_t size = 0;
    const char *events = access("events", F_OK) == 0 ? read_file("events", &size) : "";
    unlink("events");
    return events;
}

static inline yoke_context *open_without_device(const char *key, const char *value) {
    yoke_context *context = NULL;
    assert_ok(yoke_context_open_with(&key, &value, key != NULL, YOKE_OPEN_NO_DEVICE, &context));
    return context;
}

/* `name` is "key" or "section.key". */
static inline yoke_setting setting_of(yoke_context *context, const char *name) {
    yoke_setting setting = {.struct_size = sizeof setting};
    for (size_t i = 0;; i++) {
        assert_ok(yoke_context_setting(context, i, &setting));
        char full[128];
        (void)snprintf(full, sizeof full, "%s.%s", setting.section, setting.key);
        if (strcmp(strchr(name, '.') ? full : setting.key, name) == 0)
            return setting;
    }
}

static inline const char *label_of(yoke_device *device) {
    yoke_device_info info = {.struct_size = sizeof info};
    assert_ok(yoke_device_describe(device, &info));
    return text_of("%s:%u", info.backend, (unsigned)info.index);
}

static inline const char *device_of(yoke_context *context, const char *which) {
    yoke_device *device = NULL;
    assert_ok(yoke_context_device(context, which, &device));
    return label_of(device);
}

static inline const char *chosen_by(const char *options) {
    yoke_context *context = open_context(options);
    const char *label = device_of(context, NULL);
    assert_ok(yoke_context_close(context));
    return label;
}

#endif
