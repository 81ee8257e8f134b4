#include "options.h"

#include "compilers/tools.h"
#include "compilers/workspace.h"
#include "host.h"
#include <stdlib.h>

typedef enum effect {
    IGNORED, /* it tunes the GPU's code, or only allows less exact results */
    DEFINE,
    UNDEFINE,
    FOLDER,
    PRE_INCLUDE,
    STANDARD,
    ARCHITECTURE,
    FUSE,
    QUIET,
    SANITIZE
} effect;

typedef struct known_option {
    const char *names; /* without dashes, separated by spaces */
    effect effect;
    bool has_value;
} known_option;

static const known_option known[] = {
    {"D define-macro", DEFINE, true},
    {"U undefine-macro", UNDEFINE, true},
    {"I include-path", FOLDER, true},
    {"include pre-include", PRE_INCLUDE, true},
    {"std", STANDARD, true},
    {"arch gpu-architecture", ARCHITECTURE, true},
    {"fmad", FUSE, true},
    {"w disable-warnings", QUIET, false},
    {"yoke-sanitize", SANITIZE, false},
    {"O0 O1 O2 O3 G device-debug lineinfo generate-line-info dc device-c dw device-w ewp "
     "extensible-whole-program use_fast_math extra-device-vectorization restrict default-device "
     "device-as-default-execution-space device-int128 device-float128 minimal err-no "
     "display-error-number no-err-no no-display-error-number no-source-include no-cache pch "
     "Wno-deprecated-gpu-targets",
     IGNORED, false},
    {"rdc relocatable-device-code dopt Ofc Ofast-compile maxrregcount ftz prec-sqrt prec-div "
     "Xptxas ptxas-options modify-stack-limit builtin-move-forward builtin-initializer-list "
     "diag-error diag-suppress diag-warn brief-diag brief-diagnostics split-compile opt-info "
     "optimization-info",
     IGNORED, true},
};

static const known_option *find_option(span name) {
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (span_is_one_of(name, known[i].names))
            return &known[i];
    return NULL;
}

/* The toolkit's headers are written for NVIDIA's compilers, and must not hide ours. */
static bool is_toolkit(const char *folder) {
    char path[PATH_MAX];
    return tool_file(path, "%s/crt/host_defines.h", folder) ||
           tool_file(path, "%s/cuda/std/version", folder);
}

static void apply(effect what, const char *value, host_options *options, text *command) {
    if (what == DEFINE || what == UNDEFINE)
        COMMAND_ADD(command, what == DEFINE ? "-D" : "-U", value);
    else if (what == FOLDER)
        COMMAND_ADD(command, is_toolkit(value) ? "-idirafter" : "-I", value);
    else if (what == PRE_INCLUDE)
        COMMAND_ADD(command, "-include", value);
    else if (what == ARCHITECTURE)
        text_add(command, "-D__CUDA_ARCH__=%ld0%c",
                 strtol(value + strcspn(value, "0123456789"), NULL, 10), '\0');
    else if (what == STANDARD) /* our own headers need C++17 */
        options->is_cpp20 = !strcmp(value, "c++20");
    else if (what == FUSE)
        options->is_unfused = !strcmp(value, "false");
    options->is_quiet |= what == QUIET;
    options->is_sanitized |= what == SANITIZE;
}

yoke_status host_read_options(const yoke_host *host, const yoke_plugin_source *source,
                              host_options *options, text *command) {
    for (const char *const *word = source->options; *word; word++) {
        const char *given = *word, *name = given + strspn(given, "-");
        bool is_joined = name == given + 1 && *name && strchr("DUI", *name) && name[1];
        const char *end = is_joined ? name + 1 : strchrnul(name, '=');
        const known_option *option = name > given ? find_option(span_between(name, end)) : NULL;
        if (!option)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s does not compile: '%s' is no option of CUDA C on a CPU",
                                    source->name, given);
        const char *value = is_joined ? end : *end ? end + 1 : option->has_value ? *++word : "";
        if (!value)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s does not compile: the option '%s' lacks its value",
                                    source->name, given);
        apply(option->effect, value, options, command);
    }
    return YOKE_OK;
}
