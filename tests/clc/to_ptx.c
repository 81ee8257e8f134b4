/* Usage: to_ptx [KEY=VALUE ...] FILE [OPTION ...]
 * Compiles OpenCL C as the cuda plugin does, with no driver, for the tests to look at. It prints
 * the tools, dependencies and signatures as lines of tab-separated fields, then an empty line and
 * the PTX. The log and any error go to stderr. Beside the plugin's keys, it takes `sm` and `ptx`.
 */
#include "clc/clc.h"
#include "clc/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char **settings;
static clc_text blob;

static yoke_status fail(yoke_status status, int64_t native, const char *message) {
    (void)native;
    (void)fprintf(stderr, "%s\n", message);
    return status;
}

static const char *setting(const yoke_host *host, const char *key) {
    static const yoke_plugin_key keys[] = {CLC_KEYS};
    (void)host;
    const char *value = !strcmp(key, "sm") ? "90" : "0";
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (!strcmp(keys[i].name, key))
            value = keys[i].default_value;
    for (char **given = settings; *given && strchr(*given, '='); given++)
        if (clc_starts(*given, key) && (*given)[strlen(key)] == '=')
            value = *given + strlen(key) + 1;
    return value;
}

static int64_t setting_number(const yoke_host *host, const char *key) {
    return strtol(setting(host, key), NULL, 10);
}

static const yoke_host host = {
    .struct_size = sizeof host, .fail = fail, .setting = setting, .setting_number = setting_number};

static yoke_status emit(const yoke_plugin_build *build, yoke_output_kind kind, const void *data,
                        size_t size) {
    (void)build;
    if (kind == YOKE_OUTPUT_BLOB)
        clc_text_add(&blob, data, size);
    if (kind == YOKE_OUTPUT_LOG)
        (void)fwrite(data, 1, size, stderr);
    if (kind == YOKE_OUTPUT_DEPENDENCY)
        printf("dependency\t%.*s\n", (int)size, (const char *)data);
    return YOKE_OK;
}

static void print_kernel(const yoke_plugin_kernel_info *kernel) {
    const uint64_t *group = kernel->required_group;
    printf("kernel\t%s\t%d\t%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\t%s\n", kernel->name,
           !!(kernel->flags & YOKE_KERNEL_MASKS), group[0], group[1], group[2],
           kernel->problem ? kernel->problem : "");
    for (const yoke_param *p = kernel->params; p < kernel->params + kernel->param_count; p++)
        printf("param\t%s\t%s\t%u\t%u\t%u\t%u\t%u\t%" PRIu64 "\n", p->name, p->type_name, p->kind,
               p->access, p->type, p->width, p->size, p->alignment);
}

static yoke_status compile(const clc_tools *tools, const yoke_plugin_source *source) {
    yoke_plugin_build build = {
        .struct_size = sizeof build, .sources = &source, .source_count = 1, .emit = emit};
    clc_target target = {(int)setting_number(&host, "sm"), (int)setting_number(&host, "ptx")};
    char *ptx = NULL;
    yoke_status status = clc_compile(&host, tools, target, &build, &ptx);
    if (status)
        return status;
    clc_text_add(&blob, ptx, strlen(ptx) + 1);
    free(ptx);
    clc_program program;
    status = clc_program_read(&host, blob.data, blob.size, &program);
    for (size_t i = 0; i < program.kernel_count; i++)
        print_kernel(&program.kernels[i]);
    if (!status)
        printf("\n%s", (const char *)program.image);
    clc_program_free(&program);
    return status;
}

int main(int argc, char **argv) {
    settings = ++argv;
    while (*argv && strchr(*argv, '='))
        argv++;
    FILE *file = argc > 1 && *argv ? fopen(*argv, "r") : NULL;
    if (!file) {
        (void)fprintf(stderr, "usage: to_ptx [KEY=VALUE ...] FILE [OPTION ...]\n");
        return YOKE_ERROR_IO;
    }
    char *text = NULL;
    size_t capacity = 0;
    ssize_t size = getdelim(&text, &capacity, '\0', file);
    (void)fclose(file);
    yoke_plugin_source source = {.struct_size = sizeof source,
                                 .language = "opencl",
                                 .name = *argv,
                                 .data = size > 0 ? text : "",
                                 .size = size > 0 ? (size_t)size : 0,
                                 .options = (const char *const *)argv + 1};
    static clc_tools tools;
    clc_find_tools(&host, &tools);
    printf("tools\t%d\t%d\t%s\t%s\t%s\t%s\t%s\n", tools.usable, tools.clang_version, tools.clang,
           tools.libclc, tools.libdevice, tools.id, tools.advice);
    yoke_status status = compile(&tools, &source);
    free(text);
    clc_text_free(&blob);
    return (int)status;
}
