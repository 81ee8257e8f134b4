/* bfloat16 and the 8-bit floats, as elements and as values. */
#include "kernels.h"

#include <math.h>

/* Stores the bits of its second argument. */
static int run_bits(const yoke_call *call) {
    memset(call->args[0], 0, sizeof(uint32_t));
    memcpy(call->args[0], call->args[1], call->lengths[1]);
    return 0;
}

static yoke_kernel *bits_kernel(const fixture *f, const char *params) {
    yoke_function function = {sizeof function, "bits", params, run_bits, NULL};
    yoke_program *program;
    yoke_kernel *kernel;
    assert_ok(yoke_program_from_functions(f->ctx, &function, 1, &program));
    assert_ok(yoke_program_kernel(program, "bits", &kernel));
    return kernel;
}

static void numbers_are_rounded_to_even_or_refused(void **state) {
    (void)state;
    enum { REFUSED = 1 << 16 };
    static const struct {
        const char *params;
        double values[9];
        uint32_t bits[9];
    } cases[] = {{"uint *out, bfloat16 x",
                  {1, -2.5, 0x1.01p0, 0x1.03p0, 0x1p-133, 0x1.fep127, 0x1.ffp127, INFINITY, NAN},
                  {0x3F80, 0xC020, 0x3F80, 0x3F82, 0x0001, 0x7F7F, REFUSED, 0x7F80, 0x7FC0}},
                 {"uint *out, float8_e4m3fn x",
                  {1, -2.5, 1.0625, 1.1875, 0x1p-9, 464, 465, INFINITY, NAN},
                  {0x38, 0xC2, 0x38, 0x3A, 0x01, 0x7E, REFUSED, REFUSED, 0x7F}},
                 {"uint *out, float8_e5m2 x",
                  {1, -2.5, 1.125, 1.375, 0x1p-16, 57344, 61440, -INFINITY, NAN},
                  {0x3C, 0xC1, 0x3C, 0x3E, 0x01, 0x7B, REFUSED, 0xFC, 0x7E}}};
    fixture f = open_mock("");
    yoke_buffer *out = zeros(&f, 1);
    for (size_t c = 0; c < 3; c++) {
        yoke_kernel *kernel = bits_kernel(&f, cases[c].params);
        for (size_t i = 0; i < 9; i++) {
            yoke_status status = YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, cases[c].values[i]);
            if (cases[c].bits[i] == REFUSED) {
                assert_fails(status, YOKE_ERROR_ARGUMENT, "does not fit");
                continue;
            }
            assert_ok(status);
            assert_int_equal(element(out, 0), cases[c].bits[i]);
        }
    }
    close_mock(&f);
}

static void a_small_float_is_widened_for_a_float(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_buffer *out = zeros(&f, 1);
    yoke_kernel *kernel = bits_kernel(&f, "uint *out, float x");
    const uint16_t brain = 0xC020;
    const uint8_t tiny = 0x01, largest = 0x7B;
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, YOKE_VECTOR(&brain, 1, YOKE_BF16)));
    assert_int_equal(element(out, 0), 0xC0200000);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, YOKE_VECTOR(&tiny, 1, YOKE_F8_E4M3)));
    assert_int_equal(element(out, 0), (127 - 9) << 23);
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, YOKE_VECTOR(&largest, 1, YOKE_F8_E5M2)));
    assert_int_equal(element(out, 0), 0x47600000);
    close_mock(&f);
}

static void a_buffer_of_one_small_float_is_refused_for_another(void **state) {
    (void)state;
    fixture f = open_mock("");
    yoke_kernel *kernel = bits_kernel(&f, "uint *out, const bfloat16 *x");
    yoke_buffer *out = zeros(&f, 1), *brains, *halves;
    assert_ok(yoke_buffer_new(f.ctx, 2, YOKE_BF16, &brains));
    assert_ok(yoke_buffer_new(f.ctx, 2, YOKE_F16, &halves));
    assert_ok(yoke_buffer_write(brains, 0, 2, (uint16_t[]){0x3F80, 0x4000}));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, brains));
    assert_int_equal(element(out, 0), 0x40003F80);
    assert_fails(YOKE_LAUNCH(kernel, YOKE_SIZE(1), out, halves), YOKE_ERROR_ARGUMENT,
                 "got float16");
    assert_fails(
        YOKE_LAUNCH(bits_kernel(&f, "uint *out, const half *x"), YOKE_SIZE(1), out, brains),
        YOKE_ERROR_ARGUMENT, "got bfloat16");
    close_mock(&f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_rounded_to_even_or_refused),
        cmocka_unit_test(a_small_float_is_widened_for_a_float),
        cmocka_unit_test(a_buffer_of_one_small_float_is_refused_for_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
