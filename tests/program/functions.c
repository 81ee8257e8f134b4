/* Programs of host functions, and their signatures. */
#include "fixture.h"

static int count_call(const yoke_call *call) {
    ++*(int *)call->user;
    return 0;
}

static yoke_status declare(yoke_context *context, const char *signature, int *calls,
                           yoke_program **program) {
    yoke_function function = {sizeof function, "f", signature, count_call, calls};
    return yoke_program_from_functions(context, &function, 1, program);
}

static void types_are_read_as_c_and_opencl_write_them(void **state) {
    enum { VALUE = YOKE_PARAM_VALUE, BUFFER = YOKE_PARAM_BUFFER, LOCAL = YOKE_PARAM_LOCAL };
    static const struct {
        const char *signature, *type_name;
        uint32_t kind, access, type, width, size;
    } cases[] = {
        {"float x", "float", VALUE, 0, YOKE_F32, 1, 4},
        {"const double3 x", "double3", VALUE, 0, YOKE_F64, 3, 32},
        {"uchar16 x", "uchar16", VALUE, 0, YOKE_U8, 16, 16},
        {"int8 x", "int8", VALUE, 0, YOKE_I32, 8, 32},
        {"int8_t x", "int8_t", VALUE, 0, YOKE_I8, 1, 1},
        {"unsigned x", "uint", VALUE, 0, YOKE_U32, 1, 4},
        {"signed char x", "char", VALUE, 0, YOKE_I8, 1, 1},
        {"short unsigned int x", "ushort", VALUE, 0, YOKE_U16, 1, 2},
        {"unsigned long long x", "ulong", VALUE, 0, YOKE_U64, 1, 8},
        {"long int x", "long", VALUE, 0, YOKE_I64, 1, 8},
        {"size_t x", "size_t", VALUE, 0, sizeof(size_t) == 8 ? YOKE_U64 : YOKE_U32, 1,
         sizeof(size_t)},
        {"bool x", "bool", VALUE, 0, YOKE_BOOL, 1, 1},
        {"struct(12) x", "struct(12)", VALUE, 0, YOKE_STRUCT(12), 1, 12},
        {"\n__global half*restrict x ", "half*", BUFFER, YOKE_READ_WRITE, YOKE_F16, 1, 2},
        {"float *const x", "float*", BUFFER, YOKE_READ_WRITE, YOKE_F32, 1, 4},
        {"float const *x", "const float*", BUFFER, YOKE_READ, YOKE_F32, 1, 4},
        {"constant int2 x[]", "const int2*", BUFFER, YOKE_READ, YOKE_I32, 2, 8},
        {"const struct ( 24 ) *x", "const struct(24)*", BUFFER, YOKE_READ, YOKE_STRUCT(24), 1, 24},
        {"void *x", "void*", BUFFER, YOKE_READ_WRITE, YOKE_UNKNOWN, 1, 0},
        {"local int *x", "local int*", LOCAL, 0, YOKE_I32, 1, 4},
    };
    yoke_context *context = open_context("backend=mock");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_program *program;
        yoke_param param = {.struct_size = sizeof param};
        assert_ok(declare(context, cases[i].signature, NULL, &program));
        assert_ok(yoke_kernel_param(kernel_of(program, "f"), 0, &param));
        assert_string_equal(param.name, "x");
        assert_string_equal(param.type_name, cases[i].type_name);
        const uint32_t found[] = {param.kind, param.access, param.type, param.width, param.size};
        const uint32_t expected[] = {cases[i].kind, cases[i].access, cases[i].type, cases[i].width,
                                     cases[i].size};
        assert_memory_equal(found, expected, sizeof found);
    }
    assert_ok(yoke_context_close(context));
}

static void lists_may_be_empty_or_nameless(void **state) {
    static const char *const cases[][2] = {
        {NULL, "f()"}, {" void ", "f()"}, {"float*,int", "f(float* arg0, int arg1)"}};
    yoke_context *context = open_context("backend=mock");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_program *program;
        assert_ok(declare(context, cases[i][0], NULL, &program));
        assert_string_equal(yoke_kernel_signature(kernel_of(program, "f")), cases[i][1]);
    }
    assert_ok(yoke_context_close(context));
}

static void a_bad_signature_shows_where(void **state) {
    static const char *const cases[][2] = {
        {"real *x", "f: expected a type such as float, uint4, int64_t or struct(24), found 'real'"},
        {"float5 x", "found 'float5'"},
        {"long double", "found 'double'"},
        {"float **x", "expected ',' or the end, found '*'"},
        {"int n,", "at the end of the signature"},
        {"int n; int m", "found ';'"},
        {"int n, float n", "no earlier parameter"},
        {"local int x", "expected '*'"},
        {"void x", "expected '*'"},
        {"struct point *p", "as in struct(24)"},
        {"struct(0) s", "a size of 1 to"},
        {"struct(4294967297) *s", "a size of 1 to"},
        {"struct(4096) s, char c", "4097 bytes"}};
    yoke_context *context = open_context("backend=mock");
    yoke_program *program;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(declare(context, cases[i][0], NULL, &program), YOKE_ERROR_ARGUMENT,
                     cases[i][1]);
    char many[4 * (YOKE_MAX_PARAMS + 1)];
    for (size_t i = 0; i < sizeof many; i++)
        many[i] = "int,"[i % 4];
    many[sizeof many - 1] = '\0';
    assert_fails(declare(context, many, NULL, &program), YOKE_ERROR_ARGUMENT, "257 parameters");
    assert_ok(declare(context, many + 4, NULL, &program));
    assert_ok(yoke_context_close(context));
}

static void each_function_needs_its_own_name_and_a_body(void **state) {
    yoke_context *context = open_context("backend=mock");
    yoke_function functions[] = {{sizeof *functions, "f", "", count_call, NULL},
                                 {sizeof *functions, "f", "", count_call, NULL}};
    yoke_program *program;
    assert_fails(yoke_program_from_functions(context, functions, 2, &program), YOKE_ERROR_ARGUMENT,
                 "both named 'f'");
    functions[1].name = NULL;
    assert_fails(yoke_program_from_functions(context, functions, 2, &program), YOKE_ERROR_ARGUMENT,
                 "function 1 has no name");
    functions[0].run = NULL;
    assert_fails(yoke_program_from_functions(context, functions, 1, &program), YOKE_ERROR_ARGUMENT,
                 "`run` is NULL");
    assert_ok(yoke_context_close(context));
}

static void programs_alike_keep_their_own_data_until_their_work_ends(void **state) {
    yoke_context *context = open_context("backend=mock, cache_dir=cache");
    int calls[2] = {0};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        yoke_program *program;
        assert_ok(declare(context, "", &calls[i], &program));
        assert_ok(YOKE_LAUNCH(kernel_of(program, "f"), YOKE_SIZE(1)));
        assert_ok(yoke_program_close(program));
        assert_int_equal(calls[i], 1);
    }
    int64_t loaded;
    assert_ok(yoke_device_attribute(device_of(context, NULL), "programs", &loaded));
    assert_int_equal(loaded, 0);
    assert_int_equal(stats_of(context).cache_hits, 0);
    assert_ok(yoke_context_close(context));
    assert_int_equal(access("cache", F_OK), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(types_are_read_as_c_and_opencl_write_them),
        TEST(lists_may_be_empty_or_nameless),
        TEST(a_bad_signature_shows_where),
        TEST(each_function_needs_its_own_name_and_a_body),
        TEST(programs_alike_keep_their_own_data_until_their_work_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
