/* Usage: to_ptx [KEY=VALUE ...] FILE [OPTION ...]
 * Compiles OpenCL C, or a .cu file of CUDA C, as the cuda plugin does, with no driver, for the
 * tests to look at. It prints the tools, dependencies and signatures as lines of tab-separated
 * fields, then an empty line and the PTX. The log and any error go to stderr. Beside the plugin's
 * keys, it takes `sm` and `ptx`.
 */
#include "compilers/cpp/names.h"
#include "compilers/nvrtc/nvrtc.h"
#include "compilers/nvrtc/ptx.h"
#include "compilers/opencl_ptx/opencl_ptx.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char **settings;
static phrase message;

static yoke_status fail(yoke_status status, int64_t native, const char *said) {
    (void)native;
    phrase_add(&message, "%s\n", said);
    return status;
}

static const char *setting(const char *key, const char *value) {
    for (char **given = settings; *given && strchr(*given, '='); given++)
        if (text_starts(*given, key) && (*given)[strlen(key)] == '=')
            value = *given + strlen(key) + 1;
    return value;
}

static int setting_number(const char *key, const char *value) {
    return (int)strtol(setting(key, value), NULL, 10);
}

/* One line for each field, with its path from the parameter. */
static void print_fields(const char *path, const yoke_layout *layout) {
    for (uint32_t i = 0; layout && i < layout->field_count; i++) {
        const yoke_layout *field = yoke_layout_field(layout, i);
        phrase inner = {0};
        phrase_add(&inner, "%s.%s", path, field->name);
        printf("field\t%s\t%u\t%" PRIu64 "\t%" PRIu64, inner.text, field->type, field->offset,
               field->size);
        for (uint32_t axis = 0; axis < field->axes; axis++)
            printf("\t%" PRIu64 "\t%" PRIu64, field->shape[axis], field->strides[axis]);
        printf("\n");
        print_fields(inner.text, field);
    }
}

static void print_kernel(const signature *kernel) {
    const uint64_t *group = kernel->required_group;
    printf("kernel\t%s\t%u\t%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\t%s\n",
           kernel->name ? kernel->name : kernel->entry, kernel->flags, group[0], group[1], group[2],
           kernel->problem ? kernel->problem : "");
    for (size_t i = 0; i < kernel->param_count; i++) {
        const yoke_param *p = &kernel->params[i];
        printf("param\t%s\t%s\t%u\t%u\t%u\t%u\t%u\t%" PRIu64 "\t%u\n", p->name, p->type_name,
               p->kind, p->access, p->type, p->width, p->size, p->alignment, p->flags);
        print_fields(p->name, p->layout);
    }
}

static const yoke_host host = {.struct_size = sizeof host, .fail = fail};

static yoke_status compile_cuda(const yoke_plugin_build *build, compiler_output *output) {
    static nvrtc compiler;
    nvrtc_target target = {&compiler, setting_number("sm", "90")};
    nvrtc_open(&compiler,
               &(nvrtc_settings){setting("nvrtc", ""), setting("toolkit", ""), 20, target.sm});
    printf("nvrtc\t%d\t%s\t%s\n", compiler.version, compiler.include, compiler.advice.text);
    if (!compiler.usable)
        return YOKE_ERROR_UNSUPPORTED;
    yoke_status status = nvrtc_compile(&host, &target, build, output);
    bool is_read = ptx_read_traits(text_string(&output->listing), &output->kernels) &&
                   signatures_name(&output->kernels);
    return is_read ? status : YOKE_ERROR_HOST_MEMORY;
}

static yoke_status compile(const opencl_ptx_tools *tools, const yoke_plugin_source *source) {
    yoke_plugin_build build = {.struct_size = sizeof build,
                               .sources = &source,
                               .source_count = 1,
                               .name_expressions = (const char *const[]){NULL}};
    opencl_ptx_target target = {tools, setting_number("sm", "90"), setting_number("ptx", "0")};
    compiler_output output = {0};
    yoke_status status = strstr(source->name, ".cu")
                             ? compile_cuda(&build, &output)
                             : opencl_ptx_compile(&host, &target, &build, &output);
    (void)fprintf(stderr, "%s%s", text_string(&output.log), message.text);
    const text *paths = &output.dependencies;
    for (size_t at = 0; at < paths->size; at += strlen(paths->data + at) + 1)
        printf("dependency\t%s\n", paths->data + at);
    for (size_t i = 0; i < output.kernels.count; i++)
        print_kernel(&output.kernels.items[i]);
    printf("\n%s", text_string(&output.listing));
    compiler_output_free(&output);
    return status;
}

int main(int argc, char **argv) {
    settings = ++argv;
    while (*argv && strchr(*argv, '='))
        argv++;
    text code = {0};
    if (argc < 2 || !*argv || text_load(&code, *argv, SIZE_MAX) != 0) {
        (void)fprintf(stderr, "usage: to_ptx [KEY=VALUE ...] FILE [OPTION ...]\n");
        return YOKE_ERROR_IO;
    }
    yoke_plugin_source source = {.struct_size = sizeof source,
                                 .language = "opencl",
                                 .name = *argv,
                                 .data = text_string(&code),
                                 .size = code.size,
                                 .options = (const char *const *)argv + 1};
    static opencl_ptx_tools tools;
    opencl_ptx_settings keys = {setting("clang", ""), setting("libclc", ""),
                                setting("libdevice", ""), setting("toolkit", ""),
                                setting_number("compile_seconds", "300")};
    opencl_ptx_find_tools(&tools, &keys);
    printf("tools\t%d\t%d\t%s\t%s\t%s\t%s\t%s\n", tools.usable, tools.clang.version,
           tools.clang.path, tools.libclc, tools.libdevice, tools.id.text, tools.advice.text);
    yoke_status status = compile(&tools, &source);
    text_free(&code);
    return (int)status;
}
