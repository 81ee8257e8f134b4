#include "argument.h"

#include "common/numeric.h"
#include "picture.h"
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PRINTED_VALUES 8
#define PRINTED_DIGITS 6

const char *lengths_parse(const char *word, size_t *lengths, size_t most, size_t *count) {
    for (*count = 0; *count < most; word++) {
        char *end = NULL;
        errno = 0;
        lengths[(*count)++] = strtoul(word, &end, 10);
        if (errno || *word < '0' || *word > '9')
            return NULL;
        word = end;
        if (*word != ',' && *word != 'x')
            return word;
    }
    return NULL;
}

static bool refuse(const argument *self, const char *expected) {
    return tool_fail("parameter '%s' is %s: expected %s, found '%s'", self->param.name,
                     self->param.type_name, expected, self->text);
}

static const char *after_prefix(const char *word, const char *prefix) {
    return text_starts(word, prefix) ? word + strlen(prefix) : NULL;
}

static bool read_file(argument *self) {
    if (picture_is_named(self->text))
        return picture_read(self->text, &self->array);
    FILE *file = fopen(self->text, "rb");
    if (!file)
        return tool_fail("%s: %s", self->text, strerror(errno));
    phrase problem = {0};
    bool good = npy_read(file, &self->array, &problem);
    (void)fclose(file);
    return good || tool_fail("%s: %s", self->text, problem.text);
}

static yoke_type type_named(const char *name) {
    for (yoke_type type = YOKE_BOOL; type <= YOKE_F8_E5M2; type++)
        if (strcmp(yoke_type_name(type), name) == 0)
            return type;
    return YOKE_UNKNOWN;
}

/* "700x500" or "1000:float32". A vector's components, with their padding, are one more axis. */
static bool shape_zeros(argument *self, const char *word) {
    npy_array *array = &self->array;
    const char *rest = lengths_parse(word, array->shape, NPY_MAX_DIMS - 1, &array->dims);
    if (!rest || (*rest && *rest != ':'))
        return refuse(self, "zeros:N or zeros:ROWSxCOLUMNS");
    array->type = *rest ? type_named(rest + 1) : self->param.type;
    array->element_size = yoke_type_size(array->type);
    if (!array->element_size)
        return refuse(self, "an element type too, as in zeros:1000:float32");
    if (!*rest && self->param.width > 1)
        array->shape[array->dims++] = self->param.size / array->element_size;
    return npy_count(array) || refuse(self, "a size that fits in memory");
}

/* yoke pads a plain array for a type such as float3, but never a buffer. */
static bool may_need_padding(const argument *self) {
    const yoke_layout *element = self->param.layout;
    return element && self->param.kind != YOKE_PARAM_IMAGE && !YOKE_IS_STRUCT(element->type) &&
           element->size > layout_count(element) * type_size(element->type);
}

static bool make_buffer(argument *self, yoke_context *context) {
    npy_array *array = &self->array;
    yoke_buffer *buffer = NULL;
    const char *zeros = after_prefix(self->text, "zeros:");
    if (strcmp(self->text, "null") == 0 && access(self->text, F_OK) != 0) {
        self->arg = YOKE_NULL;
        return true;
    }
    if (!zeros && !text_has_ending(self->text, ".npy") && access(self->text, F_OK) != 0)
        return refuse(self, "a .npy file or zeros:N, or null");
    if (!(zeros ? shape_zeros(self, zeros) : read_file(self)))
        return false;
    self->layout = npy_layout(array);
    if (may_need_padding(self)) {
        array->data = zeros ? tool_allocate(array->count * array->element_size) : array->data;
        self->arg =
            YOKE_WITH_LAYOUT(YOKE_ARRAY(array->data, array->count, array->type), &self->layout);
        return true;
    }
    yoke_status status =
        zeros ? yoke_buffer_new(context, array->count, array->type, &buffer)
              : yoke_buffer_wrap(context, array->data, array->count, array->type, &buffer);
    self->arg = YOKE_WITH_LAYOUT(buffer, &self->layout);
    return tool_check(status) && tool_check(yoke_buffer_set_label(buffer, self->param.name));
}

static bool make_local(argument *self) {
    const char *word = after_prefix(self->text, "local:");
    size_t bytes = 0, count = 0;
    if (!word || !(word = lengths_parse(word, &bytes, 1, &count)) || *word)
        return refuse(self, "local:BYTES");
    self->arg = YOKE_LOCAL(bytes);
    return true;
}

/* A whole number stays whole, so that 64 bits reach the kernel exactly. 010 is ten. */
static bool parse_number(const char *word, yoke_arg *number) {
    word = text_skip_spaces(word); /* strtoull would skip them too, and then take a minus sign */
    if (strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0) {
        *number = yoke_arg_int(strcasecmp(word, "true") == 0);
        return true;
    }
    char *end = NULL;
    int base = strpbrk(word, "xX") ? 16 : 10;
    errno = 0;
    *number = *word == '-' ? yoke_arg_int(strtoll(word, &end, base))
                           : yoke_arg_uint(strtoull(word, &end, base));
    if (!errno && !*end && end != word)
        return true;
    errno = 0;
    *number = yoke_arg_float(strtod(word, &end));
    return !*end && end != word && !(errno && isinf(number->value.f));
}

static double as_double(const yoke_arg *number) {
    if (number->kind == YOKE_ARG_FLOAT)
        return number->value.f;
    return number->kind == YOKE_ARG_INT ? (double)number->value.i : (double)number->value.u;
}

/* The one type that holds all of them best; the core converts it to the parameter's. */
static yoke_type common_type(const yoke_arg *numbers, size_t count) {
    bool all_signed = true, all_unsigned = true;
    for (size_t i = 0; i < count; i++) {
        all_unsigned &= numbers[i].kind == YOKE_ARG_UINT;
        all_signed &= numbers[i].kind == YOKE_ARG_INT ||
                      (numbers[i].kind == YOKE_ARG_UINT && numbers[i].value.u <= INT64_MAX);
    }
    if (all_unsigned)
        return YOKE_U64;
    return all_signed ? YOKE_I64 : YOKE_F64;
}

static bool make_numbers(argument *self) {
    yoke_arg numbers[MAX_VECTOR_WIDTH];
    size_t count = 0;
    char *copy = tool_format("%s", self->text), *rest = copy;
    bool good = true;
    while (good && rest)
        good = count < MAX_VECTOR_WIDTH && parse_number(strsep(&rest, ","), &numbers[count++]);
    free(copy);
    const yoke_layout *layout = self->param.layout;
    if (YOKE_IS_STRUCT(layout ? layout->type : self->param.type))
        return refuse(self, "a .npy file that holds one such record");
    if (!good || (count > 1 && !layout))
        return refuse(self,
                      layout ? "numbers with commas between them" : "a number such as 2 or 0.5");
    yoke_type type = common_type(numbers, count);
    for (size_t i = 0; i < count; i++)
        if (type == YOKE_F64)
            self->vector[i].f = as_double(&numbers[i]);
        else
            self->vector[i].u = numbers[i].value.u;
    self->arg = count == 1 ? numbers[0] : YOKE_VECTOR(self->vector, count, type);
    return true;
}

static bool make_value_from_file(argument *self) {
    const npy_array *array = &self->array;
    if (!read_file(self))
        return false;
    size_t bytes = array->count * array->element_size;
    /* A matrix comes either as its numbers, or as its bytes with the padding. */
    const yoke_layout *wanted = self->param.layout;
    bool is_matrix =
        wanted && !YOKE_IS_STRUCT(wanted->type) && array->count == layout_count(wanted);
    if (YOKE_IS_STRUCT(array->type) || (YOKE_IS_STRUCT(self->param.type) && !is_matrix))
        self->arg = yoke_arg_data(YOKE_ARG_BYTES, array->data, bytes, YOKE_U8);
    else
        self->arg = YOKE_VECTOR(array->data, array->count, array->type);
    self->layout = npy_layout(array);
    self->arg.layout = YOKE_IS_STRUCT(array->type) ? &self->layout : NULL;
    return true;
}

static const struct {
    const char *name;
    uint32_t flag, replaces;
} sampler_words[] = {{"nearest", 0, YOKE_SAMPLER_LINEAR},
                     {"linear", YOKE_SAMPLER_LINEAR, 0},
                     {"normalized", YOKE_SAMPLER_NORMALIZED, 0},
                     {"edge", YOKE_SAMPLER_EDGE, YOKE_SAMPLER_ADDRESS},
                     {"border", YOKE_SAMPLER_BORDER, YOKE_SAMPLER_ADDRESS},
                     {"repeat", YOKE_SAMPLER_REPEAT, YOKE_SAMPLER_ADDRESS},
                     {"mirror", YOKE_SAMPLER_MIRROR, YOKE_SAMPLER_ADDRESS}};

static bool add_sampler_word(const char *word, size_t length, uint32_t *flags) {
    for (size_t i = 0; i < COUNT_OF(sampler_words); i++)
        if (strlen(sampler_words[i].name) == length && text_starts(word, sampler_words[i].name)) {
            *flags = (*flags & ~sampler_words[i].replaces) | sampler_words[i].flag;
            return true;
        }
    return false;
}

/* "sampler:linear,border", or "sampler:linear:photo.png" for an image that brings its own. */
static bool make_sampler(argument *self, yoke_context *context) {
    uint32_t flags = YOKE_SAMPLER_EDGE;
    const char *word = after_prefix(self->text, "sampler:");
    for (size_t length = 0;; word += length + 1) {
        if (!word || !add_sampler_word(word, length = strcspn(word, ",:"), &flags))
            return refuse(self, "sampler: and some of nearest, linear, edge, border, repeat, "
                                "mirror and normalized");
        if (word[length] != ',')
            break;
    }
    const char *colon = strchr(word, ':');
    if (!colon) {
        self->arg = YOKE_SAMPLER(flags);
        return true;
    }
    self->text = colon + 1;
    bool good = make_buffer(self, context);
    self->arg.marks |= YOKE_MARK_SAMPLER(flags);
    return good;
}

bool argument_make(argument *self, yoke_context *context) {
    bool array = text_has_ending(self->text, ".npy") || picture_is_named(self->text) ||
                 after_prefix(self->text, "zeros:");
    bool takes_image = self->param.flags & (YOKE_PARAM_2D | YOKE_PARAM_3D);
    if (self->param.kind == YOKE_PARAM_SAMPLER ||
        (takes_image && after_prefix(self->text, "sampler:")))
        return make_sampler(self, context);
    if (takes_image || self->param.kind == YOKE_PARAM_BUFFER ||
        (self->param.kind == YOKE_PARAM_WORD && array))
        return make_buffer(self, context);
    if (self->param.kind == YOKE_PARAM_LOCAL)
        return make_local(self);
    return text_has_ending(self->text, ".npy") ? make_value_from_file(self) : make_numbers(self);
}

void argument_print(const argument *self, const void *data) {
    const npy_array *array = &self->array;
    printf("%s: %s[", self->param.name, yoke_type_name(array->type));
    for (size_t i = 0; i < array->dims; i++)
        printf("%s%zu", i ? "," : "", array->shape[i]);
    size_t shown = YOKE_IS_STRUCT(array->type) ? 0 : PRINTED_VALUES;
    text values = {0};
    for (size_t i = 0; i < array->count && i < shown; i++) {
        text_put(&values, " ");
        numeric_write(&values, array->type, (const char *)data + i * array->element_size,
                      PRINTED_DIGITS);
    }
    printf("]%s%s\n", tool_text(&values), array->count > shown ? " ..." : "");
    text_free(&values);
}
