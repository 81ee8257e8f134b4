/* The kernels' sources: host functions, and the files in kernels/. */
#include "kernels.h"

#include "common/text.h"

enum { STRICTEST_ALIGNMENT = 256 };

atomic_bool gate_open;

static uint32_t word_of(const yoke_call *call, size_t index) {
    return *(const uint32_t *)call->args[index];
}

static int run_churn(const yoke_call *call) {
    uint32_t *y = call->args[0];
    const uint32_t *x = call->args[1];
    uint32_t n = word_of(call, 2), rounds = word_of(call, 3);
    if (call->lengths[0] != (uint64_t)n * WORD_BYTES || call->user != &gate_open)
        return 1;
    for (uint32_t i = 0; i < n && i < call->size[0]; i++) {
        uint32_t value = x[i];
        for (uint32_t r = 0; r < rounds; r++)
            value = value * 1664525U + 1013904223U;
        y[i] = value + i;
    }
    return 0;
}

static int run_place(const yoke_call *call) {
    uint32_t *out = call->args[0];
    for (uint64_t item = 0; item < call->size[0] * call->size[1] * call->size[2]; item++) {
        uint64_t at[3], inner = 0;
        for (uint64_t d = 0, rest = item; d < 3; rest /= call->size[d++]) {
            at[d] = call->offset[d] + rest % call->size[d];
            inner += (call->group[d] ? rest % call->size[d] % call->group[d] : 0) << 2 * d;
        }
        out[(at[2] * word_of(call, 2) + at[1]) * word_of(call, 1) + at[0]] =
            (uint32_t)(at[0] | at[1] << 8 | at[2] << 16 | inner << 24);
    }
    return 0;
}

static int run_turn(const yoke_call *call) {
    uint32_t *y = call->args[0], *scratch = call->args[1];
    uint64_t group = call->group[0];
    for (uint64_t first = 0; first < call->size[0]; first += group) {
        memcpy(scratch, y + first, group * WORD_BYTES);
        for (uint64_t i = 0; i < group; i++)
            y[first + i] = scratch[group - 1 - i];
    }
    return 0;
}

static int run_where(const yoke_call *call) {
    uint32_t rest = (uintptr_t)call->args[0] % STRICTEST_ALIGNMENT;
    memcpy(call->args[0], &rest, sizeof rest);
    return 0;
}

static int run_hold(const yoke_call *call) {
    (void)call;
    while (!gate_open)
        rig_sleep(MILLISECOND);
    return 0;
}

static int run_refuse(const yoke_call *call) {
    (void)call;
    return 1;
}

#define PARAM(name, type_name, kind, access, alignment)                                            \
    {                                                                                              \
        sizeof(yoke_param), name, type_name, kind, access, YOKE_U32, 1, WORD_BYTES, 0, alignment,  \
            0, NULL                                                                                \
    }
#define OUTPUT(name) PARAM(name, "uint*", YOKE_PARAM_BUFFER, YOKE_READ_WRITE, WORD_BYTES)
#define INPUT(name) PARAM(name, "const uint*", YOKE_PARAM_BUFFER, YOKE_READ, WORD_BYTES)
#define NUMBER(name) PARAM(name, "uint", YOKE_PARAM_VALUE, 0, 0)

static const yoke_param churn_params[] = {OUTPUT("y"), INPUT("x"), NUMBER("n"), NUMBER("rounds")};
static const yoke_param place_params[] = {OUTPUT("out"), NUMBER("width"), NUMBER("height")};
static const yoke_param where_params[] = {
    PARAM("out", "uint*", YOKE_PARAM_BUFFER, YOKE_READ_WRITE, STRICTEST_ALIGNMENT)};
static const yoke_param turn_params[] = {OUTPUT("y"),
                                         PARAM("scratch", "local uint*", YOKE_PARAM_LOCAL, 0, 0)};

/* The empty last one stands for the NUL that follows a source. */
static const yoke_plugin_function functions[] = {
    {sizeof *functions, "churn", churn_params, 4, run_churn, &gate_open},
    {sizeof *functions, "place", place_params, 3, run_place, NULL},
    {sizeof *functions, "turn", turn_params, 2, run_turn, NULL},
    {sizeof *functions, "where", where_params, 1, run_where, NULL},
    {sizeof *functions, "hold", NULL, 0, run_hold, NULL},
    {sizeof *functions, "refuse", NULL, 0, run_refuse, NULL},
    {0}};

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.balign 8\n" #symbol ": .incbin \"" KERNEL_FOLDER "/" file      \
            "\"\n" #symbol "_end: .byte 0\n.popsection");                                          \
    __attribute__((visibility("hidden"))) extern const char symbol[], symbol##_end[] /* NOLINT */

EMBED(all_cl, "all.cl");
EMBED(all_cu, "all.cu");
EMBED(all_ptx, "all.ptx");
EMBED(all_spv, "all.spv");
EMBED(churn_comp, "churn.comp");
EMBED(place_comp, "place.comp");
EMBED(churn_spv, "churn.spv");
EMBED(place_spv, "place.spv");
EMBED(churn_spvasm, "churn.spvasm");
EMBED(place_spvasm, "place.spvasm");

#define SAMPLE(symbol, kernel_name)                                                                \
    { "<" #symbol ">", kernel_name, symbol, symbol##_end }

language languages[LANGUAGE_COUNT] = {
    {"host",
     {{"<functions>", "main", (const char *)functions,
       (const char *)&functions[COUNT_OF(functions) - 1]}},
     true},
    {"ptx", {SAMPLE(all_ptx, "main")}, false},
    {"opencl", {SAMPLE(all_cl, "main")}, true},
    {"cuda", {SAMPLE(all_cu, "main")}, true},
    {"spirv",
     {SAMPLE(churn_spv, "churn"), SAMPLE(place_spv, "place"), SAMPLE(all_spv, "main")},
     false},
    {"spirv-asm", {SAMPLE(churn_spvasm, "churn"), SAMPLE(place_spvasm, "place")}, false},
    {"glsl", {SAMPLE(churn_comp, "churn"), SAMPLE(place_comp, "place")}, false}};

/* What it allocates lasts as long as the process. */
const char *languages_add_file(char *word) {
    language *own = &languages[LANGUAGE_COUNT - 1];
    char *path = word, *name = strsep(&path, "=");
    if (!path || !*name)
        return "expected LANGUAGE=FILE";
    size_t index = 0;
    while (index < COUNT_OF(own->samples) && own->samples[index].name)
        index++;
    if (index == COUNT_OF(own->samples) || (own->name && strcmp(own->name, name) != 0))
        return "expected up to three files, in one language";
    text contents = {0};
    int problem = text_load(&contents, path, YOKE_MAX_SOURCE_BYTES);
    if (problem) {
        text_free(&contents);
        return strerror(problem);
    }
    const char *file = basename(path);
    own->name = name;
    own->samples[index] = (sample){path, strndup(file, strcspn(file, ".")), contents.data,
                                   contents.data + contents.size};
    return NULL;
}
