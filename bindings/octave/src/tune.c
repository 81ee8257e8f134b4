/* k.tune (...): its own options, and its result. launch.c has converted the arguments. */
#include "binding.h"

#include <stdio.h>

enum { DEFINE_BYTES = 4096 };

/* "TILE=8,16,32", from numbers or from a cell of strings. */
static const char *define_of(const char *name, const mxArray *values) {
    size_t count = mxIsCell(values) || mxIsDouble(values) ? mxGetNumberOfElements(values) : 0;
    if (count == 0 || mxIsComplex(values) || mxIsSparse(values))
        refuse("\"defines\": %s needs numbers, or a cell of strings", name);
    char *define = mxMalloc(DEFINE_BYTES);
    int length = snprintf(define, DEFINE_BYTES, "%s", name);
    for (size_t i = 0; i < count && length < DEFINE_BYTES; i++) {
        char *end = define + length, mark = i ? ',' : '=';
        size_t room = DEFINE_BYTES - (size_t)length;
        length +=
            mxIsCell(values)
                ? snprintf(end, room, "%c%s", mark, text_of(mxGetCell(values, (mwIndex)i), name))
                : snprintf(end, room, "%c%.15g", mark, ((const double *)mxGetData(values))[i]);
    }
    if (length >= DEFINE_BYTES)
        refuse("\"defines\": %s has too many values", name);
    return define;
}

static const char **defines_of(const mxArray *given) {
    if (given && (!mxIsStruct(given) || mxGetNumberOfElements(given) != 1))
        refuse("\"defines\" takes one struct, as in struct (\"TILE\", [8, 16]) or struct (\"T\", "
               "{{\"float\", \"half\"}})");
    int count = given ? mxGetNumberOfFields(given) : 0;
    const char **defines = mxCalloc((size_t)count + 1, sizeof *defines);
    for (int i = 0; i < count; i++)
        defines[i] = define_of(mxGetFieldNameByNumber(given, i), mxGetFieldByNumber(given, 0, i));
    return defines;
}

static void read_groups(const mxArray *given, uint32_t dims, yoke_tune_params *params) {
    if (dims > 1 && mxGetN(given) != dims)
        refuse("\"groups\" needs a row of %u numbers for each group", dims);
    size_t count = mxGetNumberOfElements(given) / dims;
    uint64_t(*groups)[3] = mxCalloc(count + 1, sizeof *groups);
    for (size_t i = 0; i < count * dims; i++)
        groups[i % count][i / count] = whole_at(given, i, "groups");
    params->groups = (const void *)groups;
    params->group_count = count;
}

static mxArray *describe_best(const yoke_trial *best, uint32_t dims) {
    mxArray *result = mxCreateStructMatrix(1, 1, 0, NULL),
            *defines = mxCreateStructMatrix(1, 1, 0, NULL);
    mxArray *group = mxCreateDoubleMatrix(1, best->group[0] ? (mwSize)dims : 0, mxREAL);
    for (size_t d = 0; d < mxGetNumberOfElements(group); d++)
        ((double *)mxGetData(group))[d] = (double)best->group[d];
    for (const char *const *each = best->defines; *each; each++) {
        size_t size = strlen(*each) + 1;
        char *name = memcpy(mxMalloc(size), *each, size), *value = strchr(name, '='), *end;
        *value++ = '\0';
        double number = strtod(value, &end);
        put(defines, 0, name, *end ? mxCreateString(value) : mxCreateDoubleScalar(number));
    }
    put(result, 0, "group", group);
    put(result, 0, "defines", defines);
    put_number(result, 0, "seconds", best->seconds);
    put_number(result, 0, "untuned_seconds", best->untuned_seconds);
    return result;
}

mxArray *tune_kernel(const mxArray *object, tune_options given, const yoke_geometry *geometry,
                     const yoke_arg *args, size_t count) {
    yoke_queue *queue = queue_of(given.queue);
    yoke_tune_params params = {.struct_size = sizeof params,
                               .device = queue ? yoke_queue_device(queue) : NULL,
                               .defines = defines_of(given.defines),
                               .seconds = given.seconds ? real_of(given.seconds, "seconds") : 0};
    if (given.tolerance)
        params.tolerance =
            real_of(given.tolerance, "tolerance") > 0 ? real_of(given.tolerance, "tolerance") : -1;
    if (given.groups)
        read_groups(given.groups, geometry->dims, &params);
    yoke_trial best = {.struct_size = sizeof best};
    check(yoke_kernel_tune(handle_of(object, KERNEL), &params, geometry, args, count, &best));
    mxArray *result = describe_best(&best, geometry->dims);
    if (best.program) {
        mxArray *program = handle_add(PROGRAM, best.program, object);
        size_t parent = slot_with_id(mxGetScalar(program));
        put(result, 0, "kernel", handle_add_under(KERNEL, best.kernel, parent));
        put(result, 0, "program", program);
    }
    return result;
}
