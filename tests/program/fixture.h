/* What the tests of programs and of observation share: the paper backend, files, and a log. */
#ifndef TESTS_PROGRAM_FIXTURE_H
#define TESTS_PROGRAM_FIXTURE_H

#include "support.h"
#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define assert_has(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_text(text, part, false, __FILE__, __LINE__)

static inline void check_text(const char *text, const char *part, bool wanted, const char *file,
                              int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    (void)fprintf(stderr, "expected %s\"%s\" in:\n%s\n", wanted ? "" : "no ", part, text);
    _fail(file, line);
}

/* A cmocka setup: each test gets an empty folder. */
static inline int in_new_folder(void **state) {
    static char top[PATH_MAX];
    char name[] = "testXXXXXX";
    (void)state;
    if (!*top && !getcwd(top, sizeof top))
        return -1;
    return chdir(top) || !mkdtemp(name) || chdir(name);
}

#define TEST(name) cmocka_unit_test_setup(name, in_new_folder)

/* With its cache in the folder "cache". */
static inline yoke_context *open_paper(const char *more) {
    char options[PATH_MAX];
    (void)snprintf(options, sizeof options,
                   "backend=paper, device=0, plugin_path='%s/tests/program/.libs'%s%s%s",
                   getenv("TOP_BUILDDIR"), strstr(more, "cache_dir") ? "" : ", cache_dir=cache",
                   *more ? ", " : "", more);
    return open_context(options);
}

static inline yoke_device *device_of(yoke_context *context, const char *which) {
    yoke_device *device = NULL;
    assert_ok(yoke_context_device(context, which, &device));
    return device;
}

static inline yoke_program *from_text(yoke_context *context, const char *text) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_from_source(context, text, NULL, NULL, &program));
    return program;
}

static inline yoke_program *from_file(yoke_context *context, const char *path,
                                      const char *options) {
    yoke_program *program = NULL;
    assert_ok(yoke_program_load(context, path, options, &program));
    return program;
}

static inline yoke_status from_sources(yoke_context *context, const yoke_source *sources,
                                       size_t count, uint32_t flags, yoke_program **program) {
    yoke_program_params params = {sizeof params, sources, count, .flags = flags};
    return yoke_program_create(context, &params, program);
}

#define SOURCE(...)                                                                                \
    { .struct_size = sizeof(yoke_source), __VA_ARGS__ }

static inline yoke_kernel *kernel_of(yoke_program *program, const char *name) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_kernel(program, name, &kernel));
    return kernel;
}

static inline const char *code_of(yoke_program *program) {
    const char *code = NULL;
    assert_ok(yoke_program_code(program, NULL, &code));
    return code;
}

static inline void write_bytes(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

static inline void await_file(const char *path) {
    while (access(path, F_OK) != 0)
        usleep(1000);
}

/* The lines logged since `capture`, each with a newline. */
static inline char *logged(void) {
    static char lines[1 << 20];
    return lines;
}

static inline void keep_line(const char *line, void *user) {
    size_t used = strlen(user);
    (void)snprintf((char *)user + used, (1 << 20) - used, "%s\n", line);
}

static inline yoke_context *capture(yoke_context *context) {
    logged()[0] = '\0';
    assert_ok(yoke_context_set_log(context, keep_line, logged()));
    return context;
}

static inline size_t count_of(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

#endif
