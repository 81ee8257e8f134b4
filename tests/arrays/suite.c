/* suite OPTIONS [GROUP...]: runs these groups of tests, or those that suit any device, on the
 * device that OPTIONS pick. The variable FILTER picks tests by name, with wildcards. */
#include "suite.h"

const char *options;
yoke_context *context;
yoke_device *device;

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;
static block *blocks;

void *scratch(size_t count, size_t size) {
    block *made = calloc(1, sizeof *made + count * size);
    if (!made)
        abort();
    made->next = blocks;
    blocks = made;
    return made->data;
}

int begin_scope(void **state) {
    (void)state;
    return yoke_scope_begin(context) != YOKE_OK;
}

/* Finishing brings out what mock's checks have found. */
int end_scope(void **state) {
    (void)state;
    for (block *next; blocks; blocks = next) {
        next = blocks->next;
        free(blocks);
    }
    assert_ok(yoke_scope_end(context));
    assert_ok(yoke_context_finish(context));
    return 0;
}

double *whole_numbers(int64_t count, int limit) {
    static uint64_t state = 1;
    double *values = scratch((size_t)count, sizeof *values);
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = (double)((state >> 33) % (uint64_t)limit);
    }
    return values;
}

/* clang-format off */
#define EACH_TYPE(X)                                                                               \
    X(YOKE_BOOL, bool) X(YOKE_I8, int8_t) X(YOKE_U8, uint8_t) X(YOKE_I16, int16_t)                 \
    X(YOKE_U16, uint16_t) X(YOKE_I32, int32_t) X(YOKE_U32, uint32_t) X(YOKE_I64, int64_t)          \
    X(YOKE_U64, uint64_t) X(YOKE_F32, float) X(YOKE_F64, double)
#define STORE(name, T) case name: ((T *)data)[i] = (T)values[i]; break;
#define LOAD(name, T) case name: values[i] = (double)((T *)data)[i]; break;
/* clang-format on */

yoke_array *upload(const double *values, yoke_type type, const int64_t *shape, size_t ndim) {
    size_t count = 1;
    for (size_t i = 0; i < ndim; i++)
        count *= (size_t)shape[i];
    void *data = scratch(count, yoke_type_size(type));
    for (size_t i = 0; i < count; i++) {
        switch (type) {
            EACH_TYPE(STORE)
        default:
            fail();
        }
    }
    yoke_array *made;
    assert_ok(yoke_array_from(device, data, type, shape, ndim, &made));
    return made;
}

double *download(yoke_array *array) {
    size_t count = (size_t)yoke_array_count(array);
    void *data = scratch(count, yoke_type_size(yoke_array_type(array)));
    double *values = scratch(count, sizeof *values);
    assert_ok(yoke_array_read(array, data));
    for (size_t i = 0; i < count; i++) {
        switch (yoke_array_type(array)) {
            EACH_TYPE(LOAD)
        default:
            fail();
        }
    }
    return values;
}

void check_values(yoke_array *array, const double *expected, int64_t count, double tolerance,
                  const char *file, int line) {
    _assert_int_equal((uint64_t)yoke_array_count(array), (uint64_t)count, file, line);
    const double *found = download(array);
    for (int64_t i = 0; i < count; i++) {
        if (found[i] == expected[i] || (isnan(found[i]) && isnan(expected[i])) ||
            (isfinite(expected[i]) &&
             fabs(found[i] - expected[i]) <= tolerance * fabs(expected[i])))
            continue;
        print_error("element %lld of %lld is %.17g, expected %.17g\n", (long long)i,
                    (long long)count, found[i], expected[i]);
        _fail(file, line);
    }
}

yoke_array *applied(yoke_op op, uint32_t flags, const yoke_arg *operands, size_t count) {
    yoke_array *made;
    assert_ok(yoke_array_apply(op, operands, count, flags, &made));
    return made;
}

yoke_array *indexed(yoke_array *array, const yoke_index *indices, size_t count) {
    yoke_array *made;
    assert_ok(yoke_array_index(array, indices, count, &made));
    return made;
}

yoke_array *transposed(yoke_array *array) {
    yoke_array *made;
    assert_ok(yoke_array_permute(array, NULL, 0, &made));
    return made;
}

yoke_array *reduced(yoke_reduction reduction, yoke_array *array, int64_t axis, uint32_t flags) {
    yoke_reduce_params params = {.struct_size = sizeof params,
                                 .axes = axis == ALL ? NULL : &axis,
                                 .axis_count = 1,
                                 .flags = flags};
    yoke_array *made;
    assert_ok(yoke_array_reduce(reduction, array, &params, &made));
    return made;
}

size_t count_kernels(const char *part) {
    size_t count, found = 0;
    uint64_t dropped;
    assert_ok(yoke_profile_count(context, &count, &dropped));
    for (size_t i = 0; i < count; i++) {
        yoke_profile_record record = {.struct_size = sizeof record};
        assert_ok(yoke_profile_get(context, i, &record));
        found += record.kind == YOKE_RECORD_KERNEL && strstr(record.name, part);
    }
    assert_ok(yoke_profile_clear(context));
    return found;
}

static const struct {
    const char *name;
    int (*run)(void);
    bool only_by_name;
} groups[] = {{"errors", test_errors, false},
              {"laziness", test_laziness, false},
              {"elementwise", test_elementwise, false},
              {"reductions", test_reductions, false},
              {"products", test_products, false},
              {"indexing", test_indexing, false},
              {"ordering", test_ordering, false},
              {"generators", test_generators, false},
              {"faults", test_faults, true},
              {"huge", test_huge, true}};

int main(int argc, char **argv) {
    if (argc < 2)
        return EXIT_FAILURE;
    options = argv[1];
    require_device(options);
    context = open_context(options);
    assert_ok(yoke_context_device(context, NULL, &device));
    if (getenv("FILTER"))
        cmocka_set_test_filter(getenv("FILTER"));
    int failures = 0, ran = 0;
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++) {
        bool wanted = argc == 2 && !groups[i].only_by_name;
        for (int k = 2; k < argc; k++)
            wanted |= strcmp(argv[k], groups[i].name) == 0;
        ran += wanted;
        failures += wanted ? groups[i].run() : 0;
    }
    printf("%llu kernels were built\n", (unsigned long long)stats_of(context).compiles);
    assert_ok(yoke_context_close(context));
    return failures || ran < argc - 2;
}
