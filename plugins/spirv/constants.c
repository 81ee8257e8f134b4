#include "constants.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* GLSL's local_size_x_id makes a constant with no name, which yoke calls local_size_x. */
static const char *const group_names[] = {"local_size_x", "local_size_y", "local_size_z"};

const uint32_t *constants_spec_id(const spirv_module *in, uint32_t constant) {
    return spirv_decoration(in, constant, SPIRV_WHOLE, SpvDecorationSpecId);
}

group_source constants_group_source(const spirv_module *in, uint32_t function, int dimension) {
    group_source source = {.literal = 1};
    SPIRV_EACH_GLOBAL(at, in) {
        bool mode = at->opcode == SpvOpExecutionMode || at->opcode == SpvOpExecutionModeId;
        if (mode && at->words[1] == function && at->words[2] == SpvExecutionModeLocalSize)
            source.literal = at->words[3 + dimension];
        if (mode && at->words[1] == function && at->words[2] == SpvExecutionModeLocalSizeId)
            source.constant = at->words[3 + dimension];
        /* This one overrides both modes, which come before it. */
        if ((at->opcode == SpvOpConstantComposite || at->opcode == SpvOpSpecConstantComposite) &&
            spirv_decoration_value(in, at->result, SPIRV_WHOLE, SpvDecorationBuiltIn) ==
                SpvBuiltInWorkgroupSize)
            source.constant = at->words[3 + dimension];
    }
    return source;
}

static uint32_t index_of(const constants *self, uint32_t spec_id) {
    uint32_t index = 0;
    while (index < self->count && self->settings[index].spec_id != spec_id)
        index++;
    return index;
}

bool constants_have(const constants *self, uint32_t spec_id) {
    return index_of(self, spec_id) < self->count;
}

void constants_set(constants *self, uint32_t spec_id, uint32_t bytes, uint64_t bits) {
    uint32_t index = index_of(self, spec_id);
    self->settings[index] = (spirv_setting){spec_id, bytes, bits};
    self->count += index == self->count;
}

static const char *name_of(const spirv_module *in, uint32_t constant) {
    const char *name = spirv_name(in, constant, SPIRV_WHOLE);
    SPIRV_EACH_GLOBAL(at, in) {
        for (int d = 0; !name && at->opcode == SpvOpEntryPoint && d < 3; d++)
            if (constants_group_source(in, at->words[2], d).constant == constant)
                name = group_names[d];
    }
    return name;
}

static const spirv_instruction *find_constant(const spirv_module *in, const char *key) {
    SPIRV_EACH_GLOBAL(at, in) {
        const uint32_t *spec_id = constants_spec_id(in, at->result);
        if (!spec_id)
            continue;
        const char *name = name_of(in, at->result);
        char number[16];
        (void)snprintf(number, sizeof number, "%u", *spec_id);
        if (strcmp(key, number) == 0 || (name && strcmp(key, name) == 0))
            return at;
    }
    return NULL;
}

static yoke_status refuse_key(const yoke_host *host, const spirv_module *in, const char *file,
                              const char *key) {
    phrase known = {0};
    SPIRV_EACH_GLOBAL(at, in) {
        const uint32_t *spec_id = constants_spec_id(in, at->result);
        const char *name = spec_id ? name_of(in, at->result) : NULL;
        if (name)
            phrase_add(&known, "%s%s (id %u)", known.length ? ", " : "", name, *spec_id);
        else if (spec_id)
            phrase_add(&known, "%sid %u", known.length ? ", " : "", *spec_id);
    }
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s has no specialization constant '%s'; it has %s", file, key,
                            known.length ? known.text : "none");
}

static bool parse_bool(const char *text, uint64_t *bits) {
    *bits = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *bits || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

/* Decimal or 0x: a leading zero does not mean octal. */
static bool parse_integer(const char *text, uint32_t width, bool is_signed, uint64_t *bits) {
    bool negative = text[0] == '-';
    const char *digits = text + (negative || text[0] == '+');
    if (digits[0] < '0' || digits[0] > '9')
        return false;
    char *end = NULL;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    uint64_t all = UINT64_MAX >> (64 - width);
    uint64_t most = is_signed ? all / 2 + negative : (negative ? 0 : all);
    *bits = (negative ? 0 - magnitude : magnitude) & all;
    return !errno && !*end && magnitude <= most;
}

static bool parse_float(const char *text, uint32_t width, uint64_t *bits) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    char *end = NULL;
    errno = 0;
    double wide = width == 64 ? strtod_l(text, &end, plain) : strtof_l(text, &end, plain);
    bool overflow = errno == ERANGE && isinf(wide);
    freelocale(plain);
    float narrow = width == 64 ? 0 : (float)wide;
    memcpy(bits, width == 64 ? (void *)&wide : (void *)&narrow, width / 8);
    return end != text && !*end && !overflow;
}

static yoke_status set_value(const yoke_host *host, const spirv_module *in, const char *file,
                             const char *key, const char *text, constants *self) {
    const spirv_instruction *constant = find_constant(in, key);
    if (!constant)
        return refuse_key(host, in, file, key);
    const spirv_instruction *type = spirv_get(in, constant->type);
    uint32_t width = type->opcode == SpvOpTypeBool ? 32 : type->words[2];
    uint64_t bits = 0;
    bool good = false;
    char expected[32] = "true or false";
    if (type->opcode == SpvOpTypeBool) {
        good = parse_bool(text, &bits);
    } else if (type->opcode == SpvOpTypeInt) {
        good = parse_integer(text, width, type->words[3], &bits);
        (void)snprintf(expected, sizeof expected, "%s%u", type->words[3] ? "an int" : "a uint",
                       width);
    } else if (width >= 32) {
        good = parse_float(text, width, &bits);
        (void)snprintf(expected, sizeof expected, "a float%u", width);
    } else {
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: yoke cannot set the float16 constant '%s': make it a float",
                                file, key);
    }
    if (!good)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: the constant '%s' takes %s, not '%s'", file, key, expected,
                                text);
    constants_set(self, *constants_spec_id(in, constant->result), width / 8, bits);
    return YOKE_OK;
}

yoke_status constants_parse(const yoke_host *host, const spirv_module *in, const char *file,
                            const char *const *settings, arena *pool, constants *self) {
    size_t count = words_count(settings);
    *self = (constants){.settings = arena_array(pool, count, sizeof *self->settings)};
    yoke_status status = self->settings ? YOKE_OK : host_out_of_memory(host);
    for (size_t i = 0; i < count && !status; i++) {
        char *key = arena_copy(pool, settings[i]);
        if (!key)
            return host_out_of_memory(host);
        char *equals = strchr(key, '=');
        if (!equals)
            return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                    "%s: a constant is set as NAME=VALUE or ID=VALUE, not '%s'",
                                    file, key);
        *equals = '\0';
        status = set_value(host, in, file, text_trim(key), text_trim(equals + 1), self);
    }
    return status;
}
