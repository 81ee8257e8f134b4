/* Octave's values as C's, and the other way round. */
#include "binding.h"

#include <stdio.h>

static const struct {
    const char *name;
    mxClassID id;
} classes[] = {
    [YOKE_BOOL] = {"logical", mxLOGICAL_CLASS}, [YOKE_I8] = {"int8", mxINT8_CLASS},
    [YOKE_U8] = {"uint8", mxUINT8_CLASS},       [YOKE_I16] = {"int16", mxINT16_CLASS},
    [YOKE_U16] = {"uint16", mxUINT16_CLASS},    [YOKE_I32] = {"int32", mxINT32_CLASS},
    [YOKE_U32] = {"uint32", mxUINT32_CLASS},    [YOKE_I64] = {"int64", mxINT64_CLASS},
    [YOKE_U64] = {"uint64", mxUINT64_CLASS},    [YOKE_F32] = {"single", mxSINGLE_CLASS},
    [YOKE_F64] = {"double", mxDOUBLE_CLASS},    [YOKE_C64] = {"single", mxSINGLE_CLASS},
    [YOKE_C128] = {"double", mxDOUBLE_CLASS},
};

const char *class_name(yoke_type type) {
    return type < COUNT_OF(classes) ? classes[type].name : NULL;
}

bool is_complex(yoke_type type) {
    return type == YOKE_C64 || type == YOKE_C128;
}

bool is_integer(yoke_type type) {
    return type >= YOKE_I8 && type <= YOKE_U64;
}

yoke_type real_type(yoke_type type) {
    return type == YOKE_C64 ? YOKE_F32 : type == YOKE_C128 ? YOKE_F64 : type;
}

mxArray *zero_of(yoke_type type) {
    return type == YOKE_BOOL ? mxCreateLogicalScalar(false)
                             : mxCreateNumericMatrix(1, 1, classes[type].id, mxREAL);
}

mxArray *call_octave(const char *name, size_t count, const mxArray *const *args) {
    mxArray *result = NULL;
    mexCallMATLAB(1, &result, (int)count, (mxArray **)args, name);
    return result;
}

const yoke_layout *matrix_layout(yoke_type type, size_t rank, const mwSize *dims) {
    yoke_layout *layout = mxCalloc(1, sizeof *layout);
    layout->struct_size = sizeof *layout;
    layout->type = type;
    layout->axes = rank < YOKE_MAX_AXES ? (uint32_t)rank : YOKE_MAX_AXES;
    for (uint32_t i = 0; i < layout->axes; i++)
        layout->shape[layout->axes - 1 - i] = (uint64_t)dims[i];
    return layout;
}

yoke_type type_of(const mxArray *matrix, const char *what) {
    mxClassID id = mxGetClassID(matrix);
    for (yoke_type type = YOKE_F64; type > YOKE_UNKNOWN; type--) {
        if (!classes[type].name || classes[type].id != id)
            continue;
        if (mxIsSparse(matrix))
            refuse("%s is a sparse matrix: use full ()", what);
        if (mxIsComplex(matrix))
            return type == YOKE_F32 ? YOKE_C64 : YOKE_C128;
        return type;
    }
    refuse("%s must be numeric or logical, got a %s", what, class_of(matrix));
}

/* Made by the interpreter: it would copy a matrix from mxCreateNumericArray when that is returned,
 * and in Octave 7 that function gives a complex one half the memory that it needs. */
mxArray *matrix_new(yoke_type type, size_t rank, const mwSize *dims) {
    mxArray *args[] = {mxCreateDoubleMatrix(1, (mwSize)rank, mxREAL),
                       mxCreateString(classes[type].name)};
    double *extents = mxGetData(args[0]);
    for (size_t i = 0; i < rank; i++)
        extents[i] = (double)dims[i];
    mxArray *real = NULL, *paired = NULL;
    mexCallMATLAB(1, &real, COUNT_OF(args), args, "zeros");
    if (!is_complex(type))
        return real;
    mexCallMATLAB(1, &paired, 1, &real, "complex");
    mxDestroyArray(real);
    return paired;
}

/* For a complex diagonal matrix, Octave 7's mxGetData overruns the copy that it makes. */
const void *data_of(const mxArray *matrix) {
    if (!mxIsComplex(matrix) || mxGetNumberOfElements(matrix) == 1)
        return mxGetData(matrix);
    const mxArray *full = call_octave("full", 1, &matrix);
    return mxGetData(call_octave("complex", 1, &full));
}

void matrix_settle(mxArray *matrix) {
    if (!mxIsLogical(matrix))
        return;
    unsigned char *bytes = mxGetData(matrix);
    for (size_t i = 0, count = mxGetNumberOfElements(matrix); i < count; i++)
        bytes[i] = bytes[i] != 0;
}

static yoke_arg number_arg(const mxArray *number, yoke_type type) {
    if (type == YOKE_I64)
        return yoke_arg_int(*(const int64_t *)mxGetData(number));
    if (type == YOKE_U64)
        return yoke_arg_uint(*(const uint64_t *)mxGetData(number));
    if (type == YOKE_F32 || type == YOKE_F64)
        return yoke_arg_float(mxGetScalar(number));
    return yoke_arg_int((int64_t)mxGetScalar(number));
}

yoke_arg value_arg(const mxArray *matrix, const char *what) {
    yoke_type type = type_of(matrix, what);
    size_t count = mxGetNumberOfElements(matrix);
    if (is_complex(type))
        return YOKE_VECTOR(data_of(matrix), 2 * count, real_type(type));
    if (count != 1)
        return YOKE_VECTOR(data_of(matrix), count, type);
    /* Any plain number is a double, so that class alone says nothing of an untyped parameter. */
    yoke_arg arg = number_arg(matrix, type);
    arg.type = type == YOKE_F64 ? YOKE_UNKNOWN : type;
    return arg;
}

static double real_at(const void *data, yoke_type type, size_t index) {
    switch (type) {
    case YOKE_I8:
        return ((const int8_t *)data)[index];
    case YOKE_I16:
        return ((const int16_t *)data)[index];
    case YOKE_U16:
        return ((const uint16_t *)data)[index];
    case YOKE_I32:
        return ((const int32_t *)data)[index];
    case YOKE_U32:
        return ((const uint32_t *)data)[index];
    case YOKE_I64:
        return (double)((const int64_t *)data)[index];
    case YOKE_U64:
        return (double)((const uint64_t *)data)[index];
    case YOKE_F32:
        return ((const float *)data)[index];
    case YOKE_F64:
        return ((const double *)data)[index];
    default:
        return ((const uint8_t *)data)[index];
    }
}

uint64_t whole_at(const mxArray *value, size_t index, const char *what) {
    yoke_type type = type_of(value, what);
    if (is_complex(type))
        refuse("%s must be real, got a complex number", what);
    const void *data = mxGetData(value);
    double number = real_at(data, type, index);
    if (type == YOKE_U64 || (type == YOKE_I64 && number >= 0))
        return ((const uint64_t *)data)[index];
    if (!(number >= 0 && number < 0x1p64) || (double)(uint64_t)number != number)
        refuse("%s must be a whole number from 0 up, got %g", what, number);
    return (uint64_t)number;
}

static void expect_one(const mxArray *value, const char *what) {
    if (is_complex(type_of(value, what)) || mxGetNumberOfElements(value) != 1)
        refuse("%s must be one real number, got a %zux%zu%s matrix", what, mxGetM(value),
               mxGetN(value), mxIsComplex(value) ? " complex" : "");
}

uint64_t whole_of(const mxArray *value, const char *what) {
    expect_one(value, what);
    return whole_at(value, 0, what);
}

double real_of(const mxArray *value, const char *what) {
    expect_one(value, what);
    return mxGetScalar(value);
}

char *text_of(const mxArray *value, const char *what) {
    if (!value)
        return NULL;
    if (!mxIsChar(value))
        refuse("%s must be a string, got a %s", what, class_of(value));
    if (mxGetM(value) > 1)
        refuse("%s must be one row of characters, got %zu: join lines with \"\\n\"", what,
               mxGetM(value));
    size_t length = mxGetNumberOfElements(value);
    char *text = mxCalloc(length + 1, 1);
    mxGetString(value, text, (mwSize)length + 1);
    if (strlen(text) != length)
        refuse("%s must not hold a NUL character", what);
    return text;
}

char *path_of(const mxArray *value) {
    const mxArray *given = mxCreateString(text_of(value, "a file's name"));
    return text_of(call_octave("tilde_expand", 1, &given), "a file's name");
}

const char **texts_of(const mxArray *value, const char *what, size_t *count) {
    *count = 0;
    if (!value)
        return NULL;
    *count = mxIsCell(value) ? mxGetNumberOfElements(value) : 1;
    const char **texts = mxCalloc(*count + 1, sizeof *texts);
    for (size_t i = 0; i < *count; i++)
        texts[i] = text_of(mxIsCell(value) ? mxGetCell(value, (mwIndex)i) : value, what);
    return texts;
}

bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static _Noreturn void refuse_option(const char *name, const char *const *known) {
    char list[256] = "";
    for (size_t length = 0; *known && length < sizeof list; known++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s'%s'",
                                   length ? ", " : "", *known);
    refuse("unknown option '%s': the options are %s", name, list);
}

options options_of(const call *with, size_t first, const char *const *known) {
    options given = {with->in + first, with->count - first};
    for (size_t i = 0; i < given.count; i += 2) {
        const char *name = text_of(given.pairs[i], "an option's name");
        if (!is_among(name, known))
            refuse_option(name, known);
        if (i + 1 == given.count)
            refuse("option '%s' has no value", name);
    }
    return given;
}

const mxArray *option(options given, const char *name) {
    for (size_t i = given.count; i > 0; i -= 2)
        if (strcmp(text_of(given.pairs[i - 2], "an option's name"), name) == 0)
            return given.pairs[i - 1];
    return NULL;
}

void put(mxArray *structs, size_t index, const char *name, mxArray *value) {
    int field = mxGetFieldNumber(structs, name);
    mxSetFieldByNumber(structs, (mwIndex)index, field < 0 ? mxAddField(structs, name) : field,
                       value);
}

void put_number(mxArray *structs, size_t index, const char *name, double value) {
    put(structs, index, name, mxCreateDoubleScalar(value));
}

void put_text(mxArray *structs, size_t index, const char *name, const char *value) {
    put(structs, index, name, mxCreateString(value ? value : ""));
}
