#include "npy.h"

#include "common/numeric.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAGIC_BYTES 6
#define MAX_HEADER_BYTES (1 << 20)
#define MAX_NESTING 16
#define MAX_RECORD_BYTES (YOKE_STRUCT_FLAG - 1)
#define DATA_ALIGNMENT 64
#define HOST_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

/* NumPy's letter for the kind of a type. It saves structs, bfloat16 and the 8-bit floats as bytes,
 * so they are read back as such. */
static char letter_of(yoke_type type) {
    if (type_is_integer(type))
        return type_is_signed(type) ? 'i' : 'u';
    if (type == YOKE_F16 || type == YOKE_F32 || type == YOKE_F64)
        return 'f';
    if (type == YOKE_C64 || type == YOKE_C128)
        return 'c';
    return type == YOKE_BOOL ? 'b' : 'V';
}

/* The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
typedef struct reader {
    const char *at;
    phrase *problem;
    arena *pool;
    bool swapped, fortran_order;
} reader;

#define refuse(self, ...) (phrase_add((self)->problem, __VA_ARGS__), false)

static bool refuse_header(reader *self, const char *expected) {
    int shown = 0;
    while (shown < 20 && self->at[shown] >= ' ' && self->at[shown] <= '~')
        shown++;
    return refuse(self, "the header is damaged: expected %s at \"%.*s\"", expected, shown,
                  self->at);
}

static bool accept(reader *self, const char *token) {
    self->at += strspn(self->at, " \t\r\n");
    bool found = text_starts(self->at, token);
    if (found)
        self->at += strlen(token);
    return found;
}

static bool expect(reader *self, const char *token) {
    return accept(self, token) || refuse_header(self, token);
}

/* After an item of a list that ends with `close`. */
static bool expect_separator(reader *self, char close) {
    return accept(self, ",") || *self->at == close || refuse_header(self, "a comma");
}

/* Keeps as much as fits. */
static bool read_string(reader *self, char *string, size_t size) {
    if (!accept(self, "'") && !accept(self, "\""))
        return refuse_header(self, "a string");
    const char *begin = self->at;
    for (; *self->at != begin[-1]; self->at += self->at[0] == '\\' && self->at[1] ? 2 : 1)
        if (!*self->at)
            return refuse_header(self, "a closing quote");
    (void)snprintf(string, size, "%.*s", (int)(self->at++ - begin), begin);
    return true;
}

static bool read_shape(reader *self, npy_array *array) {
    if (!expect(self, "("))
        return false;
    while (!accept(self, ")")) {
        if (*self->at < '0' || *self->at > '9')
            return refuse_header(self, "a length");
        if (array->dims == NPY_MAX_DIMS)
            return refuse(self, "it has more than %d dimensions", NPY_MAX_DIMS);
        char *end = NULL;
        array->shape[array->dims++] = strtoul(self->at, &end, 10); /* saturates */
        self->at = end + (*end == 'L');                            /* Python 2's long */
        if (!expect_separator(self, ')'))
            return false;
    }
    return true;
}

bool npy_count(npy_array *array) {
    size_t bytes = array->element_size;
    bool empty = false;
    for (size_t i = 0; i < array->dims; i++)
        if (!array->shape[i])
            empty = true;
        else if (__builtin_mul_overflow(bytes, array->shape[i], &bytes))
            return false;
    array->count = empty ? 0 : bytes / array->element_size;
    return bytes <= PTRDIFF_MAX;
}

/* "<f4", "|V24". */
static bool read_plain_type(reader *self, npy_array *array) {
    char string[24] = "";
    if (!read_string(self, string, sizeof string))
        return false;
    const char *code = string + (*string && strchr("<>|=", *string));
    char *end = NULL;
    size_t size = *code && code[1] > '0' && code[1] <= '9' ? strtoul(code + 1, &end, 10) : 0;
    if (size && !*end) {
        array->element_size = size;
        if (*code == 'V' && size <= MAX_RECORD_BYTES)
            array->type = YOKE_STRUCT(size);
        for (yoke_type type = YOKE_BOOL; type <= YOKE_C128; type++)
            if (letter_of(type) == *code && type_size(type) == size)
                array->type = type;
    }
    if (!array->type)
        return refuse(self, "its dtype is '%s'; a kernel takes numbers, or records of them",
                      string);
    if ((*string == '<' || *string == '>') && *string != HOST_ORDER && size > 1 && *code != 'V')
        self->swapped = true;
    return true;
}

static bool read_type(reader *self, npy_array *array, int depth);

yoke_layout npy_layout(const npy_array *array) {
    yoke_layout layout = layout_of(array->type);
    layout.fields = array->members;
    layout.field_count = (uint32_t)array->member_count;
    for (size_t d = array->dims; d-- > 0 && layout.axes < YOKE_MAX_AXES;)
        layout_repeat(&layout, array->shape[d], 0);
    return layout;
}

/* ('name', type) or ('name', type, shape). NumPy lists the gaps as fields without a name. */
static bool read_field(reader *self, npy_array *record, text *members, int depth) {
    npy_array field = {0};
    char name[256];
    if (!expect(self, "(") || !read_string(self, name, sizeof name) || !expect(self, ",") ||
        !read_type(self, &field, depth + 1))
        return false;
    if ((accept(self, ",") && !read_shape(self, &field)) || !expect(self, ")"))
        return false;
    if (!npy_count(&field) ||
        field.count * field.element_size > MAX_RECORD_BYTES - record->element_size)
        return refuse(self, "its records are too large");
    yoke_layout member = npy_layout(&field);
    member.name = arena_copy(self->pool, name);
    member.offset = record->element_size;
    if (*name && field.count)
        text_append(members, &member, sizeof member);
    record->element_size += field.count * field.element_size;
    return member.name || refuse(self, "out of memory");
}

static bool read_fields(reader *self, npy_array *record, int depth) {
    text members = {0};
    bool good = true;
    while (good && !accept(self, "]"))
        good = read_field(self, record, &members, depth) && expect_separator(self, ']');
    record->member_count = members.size / sizeof *record->members;
    record->members = (const void *)arena_take(self->pool, &members);
    return good && (record->members || refuse(self, "out of memory"));
}

static bool read_type(reader *self, npy_array *array, int depth) {
    if (!accept(self, "["))
        return read_plain_type(self, array);
    if (depth == MAX_NESTING)
        return refuse(self, "its records nest more than %d deep", MAX_NESTING);
    if (!read_fields(self, array, depth))
        return false;
    if (!array->element_size)
        return refuse(self, "its records are empty");
    if (self->swapped)
        return refuse(self, "its records have byte-swapped fields; save them in native order");
    array->type = YOKE_STRUCT(array->element_size);
    return true;
}

static bool read_descr(reader *self, npy_array *array) {
    const char *begin = self->at + strspn(self->at, " \t\r\n");
    if (!read_type(self, array, 0))
        return false;
    if (*begin == '[' &&
        !(array->fields = arena_bytes(self->pool, begin, (size_t)(self->at - begin))))
        return refuse(self, "out of memory");
    return true;
}

static bool read_order(reader *self, npy_array *array) {
    (void)array;
    self->fortran_order = accept(self, "True");
    return self->fortran_order || accept(self, "False") || refuse_header(self, "True or False");
}

static bool read_dict(reader *self, npy_array *array) {
    struct {
        const char *key;
        bool (*read)(reader *self, npy_array *array);
        bool seen;
    } entries[] = {{"descr", read_descr, false},
                   {"fortran_order", read_order, false},
                   {"shape", read_shape, false}};
    const size_t count = sizeof entries / sizeof *entries;
    if (!expect(self, "{"))
        return false;
    for (size_t n = 0; n < count; n++) {
        char key[16];
        if (!read_string(self, key, sizeof key) || !expect(self, ":"))
            return false;
        size_t i = 0;
        while (i < count && (entries[i].seen || strcmp(entries[i].key, key) != 0))
            i++;
        if (i == count)
            return refuse(self, "the header is damaged: its key '%s' is unknown or repeated", key);
        entries[i].seen = true;
        if (!entries[i].read(self, array) || !expect_separator(self, '}'))
            return false;
    }
    return expect(self, "}") &&
           (npy_count(array) || refuse(self, "its shape is too large for any memory"));
}

static bool read_bytes(reader *self, FILE *file, void *bytes, size_t size, const char *part) {
    size_t found = fread(bytes, 1, size, file);
    if (ferror(file))
        return refuse(self, "%s", strerror(errno));
    return found == size ||
           refuse(self, "it is cut short: its %s needs %zu bytes, and has %zu", part, size, found);
}

static bool read_preamble(reader *self, FILE *file, npy_array *array, size_t *header_size) {
    unsigned char start[MAGIC_BYTES] = {0}, version[2], length[4] = {0};
    if (fread(start, 1, sizeof start, file) != sizeof start && ferror(file))
        return refuse(self, "%s", strerror(errno));
    if (memcmp(start, "PK", 2) == 0)
        return refuse(self, "it is a .npz archive; save each array alone with numpy.save");
    if (memcmp(start, MAGIC, MAGIC_BYTES) != 0)
        return refuse(self, "it is not a .npy file; make one with numpy.save");
    if (!read_bytes(self, file, version, sizeof version, "version"))
        return false;
    if (version[0] < 1 || version[0] > 3 || version[1])
        return refuse(self, "expected version 1.0, 2.0 or 3.0, found %u.%u", version[0],
                      version[1]);
    array->fields_utf8 = version[0] == 3;
    if (!read_bytes(self, file, length, version[0] == 1 ? 2 : 4, "header's length"))
        return false;
    *header_size = length[0] | length[1] << 8 | length[2] << 16 | (size_t)length[3] << 24;
    return *header_size <= MAX_HEADER_BYTES ||
           refuse(self, "its header has %zu bytes; the limit is %d", *header_size,
                  MAX_HEADER_BYTES);
}

static bool read_header(reader *self, FILE *file, npy_array *array) {
    size_t size = 0;
    if (!read_preamble(self, file, array, &size))
        return false;
    char *header = calloc(1, size + 1);
    if (!header)
        return refuse(self, "out of memory");
    self->at = header;
    bool good = read_bytes(self, file, header, size, "header") && read_dict(self, array);
    free(header);
    return good;
}

/* SIZE_MAX for a pipe. */
static size_t bytes_left(FILE *file) {
    off_t here = ftello(file);
    if (here < 0 || fseeko(file, 0, SEEK_END) != 0)
        return SIZE_MAX;
    off_t end = ftello(file);
    return fseeko(file, here, SEEK_SET) == 0 && end >= here ? (size_t)(end - here) : 0;
}

static bool read_data(reader *self, FILE *file, npy_array *array) {
    size_t size = array->count * array->element_size, left = bytes_left(file);
    if (left < size)
        return refuse(self, "it is cut short: its data needs %zu bytes, and has %zu", size, left);
    array->data = malloc(size ? size : 1);
    if (!array->data)
        return refuse(self, "there is no memory for its %zu bytes", size);
    return read_bytes(self, file, array->data, size, "data") &&
           (fgetc(file) == EOF ||
            refuse(self, "more follows its %zu bytes of data; save one array per file", size));
}

static void swap_bytes(npy_array *array) {
    size_t width = type_size(type_component(array->type));
    unsigned char *end = (unsigned char *)array->data + array->count * array->element_size;
    for (unsigned char *number = array->data; number < end; number += width)
        for (size_t i = 0; i < width / 2; i++) {
            unsigned char byte = number[i];
            number[i] = number[width - 1 - i];
            number[width - 1 - i] = byte;
        }
}

static bool make_c_order(reader *self, npy_array *array) {
    size_t size = array->element_size, stride[NPY_MAX_DIMS], index[NPY_MAX_DIMS] = {0}, from = 0;
    size_t bytes = array->count * size;
    if (array->dims < 2 || !bytes)
        return true;
    char *ordered = malloc(bytes);
    if (!ordered)
        return refuse(self, "there is no memory to put it in C order");
    for (size_t d = 0; d < array->dims; d++)
        stride[d] = d ? stride[d - 1] * array->shape[d - 1] : size;
    for (size_t to = 0; to < array->count; to++) {
        memcpy(ordered + to * size, (char *)array->data + from, size);
        for (size_t d = array->dims; d-- > 0;) {
            from += stride[d];
            if (++index[d] < array->shape[d])
                break;
            from -= stride[d] * index[d];
            index[d] = 0;
        }
    }
    free(array->data);
    array->data = ordered;
    return true;
}

bool npy_read(FILE *file, npy_array *array, phrase *problem) {
    reader self = {.problem = problem, .pool = &array->pool};
    *array = (npy_array){0};
    if (!read_header(&self, file, array) || !read_data(&self, file, array) ||
        (self.fortran_order && !make_c_order(&self, array))) {
        npy_free(array);
        return false;
    }
    if (self.swapped)
        swap_bytes(array);
    return true;
}

void npy_free(npy_array *array) {
    arena_free(&array->pool);
    free(array->data);
    *array = (npy_array){0};
}

/* Returns the dict's length, or -1. */
static int format_dict(const npy_array *array, char **dict) {
    char type[32], shape[NPY_MAX_DIMS * sizeof "18446744073709551615, "] = "", *end = shape;
    bool record = YOKE_IS_STRUCT(array->type);
    (void)snprintf(type, sizeof type, "'%c%c%zu'",
                   record || array->element_size == 1 ? '|' : HOST_ORDER, letter_of(array->type),
                   array->element_size);
    for (size_t i = 0; i < array->dims; i++)
        end += sprintf(end, "%s%zu", i ? ", " : "", array->shape[i]);
    return asprintf(dict, "{'descr': %s, 'fortran_order': False, 'shape': (%s%s), }",
                    array->fields ? array->fields : type, shape, array->dims == 1 ? "," : "");
}

bool npy_write(FILE *file, const npy_array *array, const void *data) {
    char *dict = NULL;
    int length = format_dict(array, &dict);
    if (length < 0)
        return false;
    int version = length < UINT16_MAX - DATA_ALIGNMENT ? 1 : 2;
    if (array->fields && array->fields_utf8)
        version = 3;
    int preamble = MAGIC_BYTES + 2 + (version == 1 ? 2 : 4);
    int padded = length + DATA_ALIGNMENT - (preamble + length) % DATA_ALIGNMENT;
    unsigned char start[MAGIC_BYTES + 6] = MAGIC;
    start[MAGIC_BYTES] = (unsigned char)version;
    for (int i = 0; i < 4; i++)
        start[MAGIC_BYTES + 2 + i] = (unsigned char)(padded >> 8 * i);
    bool written =
        fwrite(start, (size_t)preamble, 1, file) == 1 &&
        fprintf(file, "%-*s\n", padded - 1, dict) >= 0 &&
        (!array->count || fwrite(data, array->element_size, array->count, file) == array->count);
    free(dict);
    return written;
}
