#include "options.h"
#include "clang.h"

#include <string.h>

#define FLUSH_FLOATS "-fdenormal-fp-math-f32=preserve-sign,preserve-sign"

enum { TO_SOURCE = 1, APPROXIMATES = 2, FAST_MATHS = 4, CONTRACTS = 8, FLUSHES = 16 };

/* Those that go nowhere are hints, which a compiler is free to pass over. */
static const struct {
    const char *name;
    int effects;
} known[] = {
    {"-cl-std=CL1.0", TO_SOURCE},
    {"-cl-std=CL1.1", TO_SOURCE},
    {"-cl-std=CL1.2", TO_SOURCE},
    {"-cl-std=CL3.0", TO_SOURCE},
    {"-cl-single-precision-constant", TO_SOURCE},
    {"-cl-no-signed-zeros", TO_SOURCE},
    {"-cl-finite-math-only", TO_SOURCE},
    {"-cl-mad-enable", TO_SOURCE | CONTRACTS},
    {"-cl-unsafe-math-optimizations", TO_SOURCE | APPROXIMATES | CONTRACTS},
    {"-cl-fast-relaxed-math", TO_SOURCE | APPROXIMATES | CONTRACTS | FAST_MATHS},
    {"-w", TO_SOURCE},
    {"-cl-fp32-correctly-rounded-divide-sqrt", 0},
    {"-cl-denorms-are-zero", FLUSHES},
    {"-cl-strict-aliasing", 0},
    {"-cl-opt-disable", 0},
    {"-cl-kernel-arg-info", 0},
    {"-cl-uniform-work-group-size", 0},
    {"-cl-nv-verbose", 0},
    {"-g", 0},
    {"-v", 0},
};

/* The plugin gives options that start like these to the driver's compiler. */
static const char *const for_the_driver[] = {"-O", "-maxrregcount=", "-dlcm=", "-lineinfo"};

static bool is_warning(const char *option) {
    return clc_starts(option, "-W") && option[2] &&
           !option[2 + strspn(option + 2, "abcdefghijklmnopqrstuvwxyz0123456789-=#")];
}

/* Negative for an option that is refused. */
static int effects_of(const char *option) {
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (!strcmp(option, known[i].name))
            return known[i].effects;
    for (size_t i = 0; i < sizeof for_the_driver / sizeof *for_the_driver; i++)
        if (clc_starts(option, for_the_driver[i]))
            return 0;
    bool has_value = option[0] == '-' && option[1] && strchr("DUI", option[1]) && option[2];
    return has_value || is_warning(option) ? TO_SOURCE : -1;
}

yoke_status clc_options_read(const yoke_host *host, const yoke_plugin_source *source,
                             clc_options *options) {
    int all = 0;
    for (const char *const *option = source->options; option && *option; option++) {
        int effects = effects_of(*option);
        if (effects < 0)
            return yoke_plugin_fail(
                host, YOKE_ERROR_BUILD, 0,
                "%s: the cuda backend takes -D, -U, -I, -w, -W..., the "
                "-cl-... options of OpenCL 1.2 and those of PTX for OpenCL C, but not '%s'",
                source->name, *option);
        if (effects & TO_SOURCE)
            clc_word(&options->source, *option);
        all |= effects;
    }
    if (all & FAST_MATHS)
        clc_word(&options->builtins, "-DFAST_MATHS");
    /* The option itself would also let LLVM reorder the exact sums inside the maths libraries. */
    if (all & APPROXIMATES)
        CLC_WORDS(&options->code, "-mllvm", "-nvptx-prec-divf32=0");
    if (all & FLUSHES) {
        clc_word(&options->source, FLUSH_FLOATS);
        clc_word(&options->builtins, FLUSH_FLOATS);
        clc_word(&options->code, FLUSH_FLOATS);
    }
    /* OpenCL C fuses a multiplication with an addition only within one expression. */
    clc_word(&options->source, all & CONTRACTS ? "-ffp-contract=fast" : "-ffp-contract=on");
    clc_word(&options->code, "-ffp-contract=on");
    bool failed = options->source.failed || options->builtins.failed || options->code.failed;
    return failed ? clc_no_memory(host) : YOKE_OK;
}

void clc_options_free(clc_options *options) {
    clc_text_free(&options->source);
    clc_text_free(&options->builtins);
    clc_text_free(&options->code);
}
