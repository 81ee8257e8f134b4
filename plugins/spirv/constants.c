#include "constants.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* GLSL's local_size_x_id makes a constant with no name, which yoke calls local_size_x. */
static const char *const group_names[] = {"local_size_x", "local_size_y", "local_size_z"};

const uint32_t *constants_spec_id(const module *in, uint32_t constant) {
    return module_decoration(in, constant, NO_MEMBER, SpvDecorationSpecId);
}

group_source constants_group_source(const module *in, uint32_t function, int dimension) {
    group_source source = {.literal = 1};
    EACH_GLOBAL(at, in) {
        bool mode = at->opcode == SpvOpExecutionMode || at->opcode == SpvOpExecutionModeId;
        if (mode && at->words[1] == function && at->words[2] == SpvExecutionModeLocalSize)
            source.literal = at->words[3 + dimension];
        if (mode && at->words[1] == function && at->words[2] == SpvExecutionModeLocalSizeId)
            source.constant = at->words[3 + dimension];
        /* This one overrides both modes, which come before it. */
        if ((at->opcode == SpvOpConstantComposite || at->opcode == SpvOpSpecConstantComposite) &&
            module_decoration_value(in, at->result, NO_MEMBER, SpvDecorationBuiltIn) ==
                SpvBuiltInWorkgroupSize)
            source.constant = at->words[3 + dimension];
    }
    return source;
}

const uint64_t *constants_find(const constants *self, uint32_t spec_id) {
    for (uint32_t i = 0; i < self->count; i++)
        if (self->entries[i].constantID == spec_id)
            return &self->values[i];
    return NULL;
}

void constants_set(constants *self, uint32_t spec_id, size_t bytes, uint64_t value) {
    const uint64_t *given = constants_find(self, spec_id);
    size_t index = given ? (size_t)(given - self->values) : self->count++;
    self->entries[index] =
        (VkSpecializationMapEntry){spec_id, (uint32_t)(index * sizeof value), bytes};
    self->values[index] = value;
}

static const char *name_of(const module *in, uint32_t constant) {
    const char *name = module_name(in, constant, NO_MEMBER);
    EACH_GLOBAL(at, in) {
        for (int d = 0; !name && at->opcode == SpvOpEntryPoint && d < 3; d++)
            if (constants_group_source(in, at->words[2], d).constant == constant)
                name = group_names[d];
    }
    return name;
}

static const instruction *find_constant(const module *in, const char *key) {
    EACH_GLOBAL(at, in) {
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

static yoke_status refuse_key(const yoke_host *host, const module *in, const char *file,
                              const char *key) {
    char known[1024] = "none";
    size_t used = 0;
    EACH_GLOBAL(at, in) {
        const uint32_t *spec_id = constants_spec_id(in, at->result);
        if (!spec_id || used >= sizeof known)
            continue;
        const char *name = name_of(in, at->result);
        used +=
            (size_t)snprintf(known + used, sizeof known - used, "%s%s%sid %u%s", used ? ", " : "",
                             name ? name : "", name ? " (" : "", *spec_id, name ? ")" : "");
    }
    return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                            "%s has no specialization constant '%s'; it has %s", file, key, known);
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

static yoke_status set_value(const yoke_host *host, const module *in, const char *file,
                             const char *key, const char *text, constants *self) {
    const instruction *constant = find_constant(in, key);
    if (!constant)
        return refuse_key(host, in, file, key);
    const instruction *type = module_get(in, constant->type);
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

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (char *end = text + strlen(text); end > text && strchr(" \t", end[-1]);)
        *--end = '\0';
    return text;
}

static yoke_status apply(const yoke_host *host, const module *in, const char *file,
                         const char *setting, constants *self) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return yoke_plugin_fail(host, YOKE_ERROR_BUILD, 0,
                                "%s: a constant is set as NAME=VALUE or ID=VALUE, not '%s'", file,
                                setting);
    char *key = strdup(setting);
    if (!key)
        return out_of_memory(host);
    char *value = key + (equals - setting);
    *value++ = '\0';
    yoke_status status = set_value(host, in, file, trim(key), trim(value), self);
    free(key);
    return status;
}

yoke_status constants_parse(const yoke_host *host, const module *in, const char *file,
                            const char *const *settings, constants *self) {
    size_t count = 0;
    while (settings && settings[count])
        count++;
    *self = (constants){.entries = calloc(count + 3, sizeof *self->entries),
                        .values = calloc(count + 3, sizeof *self->values)};
    if (!self->entries || !self->values)
        return out_of_memory(host);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < count && !status; i++)
        status = apply(host, in, file, settings[i], self);
    return status;
}

void constants_free(constants *self) {
    free(self->entries);
    free(self->values);
}
