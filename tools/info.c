/* yoke-info: shows the plugins, devices and settings, or a file's kernels. */
#include "survey.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME "yoke-info"
#define EACH(item, object, name)                                                                   \
    for (const cJSON *(item) = member(object, name)->child; (item); (item) = (item)->next)

static const char help[] =
    "Usage: " NAME " [--json] [--config] [--kernel FILE [-D NAME[=VALUE]]... [-I FOLDER]...]\n"
    "Lists yoke's plugins and their devices, or why a plugin is unusable.\n"
    "\n"
    "  --config          also list each setting, and where it came from\n"
    "  --kernel FILE     build FILE and describe its kernels, in place of the plugins\n"
    "  -D NAME[=VALUE]   define a macro for --kernel\n"
    "  -I FOLDER         search FOLDER for #include\n"
    "  --json            print one JSON object\n"
    "  -h, --help        show this text\n"
    "  --version         show the version\n";

typedef struct request {
    bool json, config;
    const char *kernel_file;
    text build_options;
} request;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *string(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(member(object, name));
}

static double number(const cJSON *object, const char *name) {
    return cJSON_GetNumberValue(member(object, name));
}

static void print_bytes(const cJSON *object, const char *name, const char *after) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double bytes = number(object, name);
    size_t unit = 0;
    for (; bytes >= 1024; unit++)
        bytes /= 1024;
    printf("%.4g %s%s", bytes, units[unit], after);
}

static void print_device(const cJSON *device) {
    printf("  %s  %s (%s)\n", string(device, "id"), string(device, "name"), string(device, "kind"));
    printf("    vendor     %s, driver %s\n", string(device, "vendor"), string(device, "driver"));
    printf("    languages ");
    EACH(language, device, "languages") {
        printf(" %s", language->valuestring);
    }
    printf("\n    compute    %.0f units, %s double precision\n", number(device, "compute_units"),
           cJSON_IsTrue(member(device, "fp64")) ? "with" : "no");
    printf("    memory     ");
    print_bytes(device, "memory_bytes", ", at most ");
    print_bytes(device, "max_allocation_bytes", " in one piece");
    puts(cJSON_IsTrue(member(device, "shares_host_memory")) ? ", shared with the host" : "");
    printf("    group      at most %.0f items (", number(device, "max_group_items"));
    EACH(length, device, "max_group") {
        printf("%.0f%s", length->valuedouble, length->next ? " x " : "), with ");
    }
    print_bytes(device, "local_bytes", " of local memory\n");
}

static void print_backend(const cJSON *backend) {
    const char *description = string(backend, "description");
    printf("\n%s%s%s\n", string(backend, "name"), *description ? ": " : "", description);
    printf("  file: %s\n", string(backend, "path"));
    if (string(backend, "problem"))
        printf("  unusable: %s\n", string(backend, "problem"));
    if (string(backend, "advice"))
        printf("  note: %s\n", string(backend, "advice"));
    if (cJSON_IsTrue(member(backend, "explicit_only")))
        printf("  used only with backend = %s\n", string(backend, "name"));
    EACH(device, backend, "devices") {
        print_device(device);
    }
}

static void print_backends(const cJSON *report) {
    printf("yoke %s\n", string(report, "version"));
    EACH(backend, report, "backends") {
        print_backend(backend);
    }
    const cJSON *chosen = member(report, "chosen");
    if (cJSON_IsObject(chosen))
        printf("\nchosen: %s (%s)\n", string(chosen, "id"), string(chosen, "name"));
    else
        printf("\nchosen: none; %s\n", string(report, "problem"));
}

static void print_settings(const cJSON *report) {
    const char *section = "";
    EACH(setting, report, "settings") {
        if (strcmp(section, string(setting, "section")) != 0) {
            section = string(setting, "section");
            printf("\n[%s]\n", section);
        }
        printf("%-18s = %-24s # %s\n", string(setting, "key"), string(setting, "value"),
               string(setting, "origin"));
    }
    EACH(setting, report, "ignored_settings") {
        printf("# %s: %s is ignored, since no installed plugin has the section [%s]",
               string(setting, "origin"), string(setting, "key"), string(setting, "section"));
        if (string(setting, "similar_section"))
            printf("; did you mean [%s]?", string(setting, "similar_section"));
        printf("\n");
    }
    EACH(variable, report, "unused_variables") {
        printf("# %s is set, but names no key\n", cJSON_GetStringValue(variable));
    }
}

static void print_fields(const cJSON *owner, int indent) {
    EACH(field, owner, "fields") {
        printf("%*sat %-4.0f %s %s", indent, "", number(field, "offset"), string(field, "element"),
               string(field, "name"));
        EACH(length, field, "shape") {
            printf("[%.0f]", length->valuedouble);
        }
        printf("\n");
        print_fields(field, indent + 2);
    }
}

static void print_kernel(const cJSON *kernel) {
    printf("\n%s\n", string(kernel, "signature"));
    if (string(kernel, "problem"))
        printf("  unusable: %s\n", string(kernel, "problem"));
    EACH(param, kernel, "params") {
        const char *access = string(param, "access");
        printf("  %-16s %-20s %s%s%s", string(param, "name"), string(param, "type"),
               access ? access : "", access ? " " : "", string(param, "kind"));
        if (number(param, "size") > 0)
            printf(", %.0f bytes%s", number(param, "size"),
                   strcmp(string(param, "kind"), "value") != 0 ? " per element" : "");
        printf("\n");
        print_fields(param, 4);
    }
    EACH(attribute, kernel, "attributes") {
        printf("  %s = %.0f\n", attribute->string, attribute->valuedouble);
    }
}

static void print_kernels(const cJSON *report) {
    const cJSON *device = member(report, "device");
    printf("built for %s (%s)\n", string(device, "id"), string(device, "name"));
    EACH(kernel, report, "kernels") {
        print_kernel(kernel);
    }
    if (!member(report, "kernels")->child)
        puts("The file has no kernel.");
}

static void print_report(const request *asked, const cJSON *report) {
    if (asked->json) {
        char *json = cJSON_Print(report);
        puts(json);
        cJSON_free(json);
        return;
    }
    if (asked->kernel_file)
        print_kernels(report);
    else
        print_backends(report);
    if (asked->config)
        print_settings(report);
}

static bool show(const request *asked) {
    cJSON_InitHooks(&(cJSON_Hooks){tool_allocate, free});
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "version", yoke_version());
    bool good = asked->kernel_file
                    ? survey_kernels(report, asked->kernel_file, asked->build_options.data)
                    : survey_backends(report);
    good = good && (!asked->config || survey_settings(report));
    if (good)
        print_report(asked, report);
    cJSON_Delete(report);
    return good;
}

static int parse_and_show(request *asked, int argc, char **argv) {
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},         {"config", no_argument, NULL, 'c'},
        {"kernel", required_argument, NULL, 'k'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},      {0},
    };
    for (int option; (option = getopt_long(argc, argv, "hD:I:", options, NULL)) != -1;) {
        if (option == 'h')
            return tool_finish(fputs(help, stdout) >= 0);
        if (option == 'V')
            return tool_print_version(NAME);
        if (option == 'j')
            asked->json = true;
        else if (option == 'c')
            asked->config = true;
        else if (option == 'k')
            asked->kernel_file = optarg;
        else if (option == 'D' || option == 'I')
            tool_add_build_option(&asked->build_options, (char)option, optarg);
        else
            return tool_refer_to_help(NAME);
    }
    if (optind < argc)
        tool_complain("unexpected '%s'; a kernel's file goes after --kernel", argv[optind]);
    else if (asked->build_options.data && !asked->kernel_file)
        tool_complain("-D and -I need --kernel FILE");
    else
        return tool_finish(show(asked));
    return tool_refer_to_help(NAME);
}

int main(int argc, char **argv) {
    request asked = {0};
    int status = parse_and_show(&asked, argc, argv);
    text_free(&asked.build_options);
    return status;
}
