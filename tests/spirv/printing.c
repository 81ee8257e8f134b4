/* What debugPrintfEXT prints. */
#include "shaders.h"

#include <fcntl.h>
#include <unistd.h>

#define PRINTS GLSL "#extension GL_EXT_debug_printf : require\n"

static int terminal;
static char printed[8 << 20];

static void start_capture(void) {
    assert_int_equal(fflush(stdout), 0);
    terminal = dup(STDOUT_FILENO);
    int file = open("stdout.txt", O_RDWR | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(dup2(file, STDOUT_FILENO), STDOUT_FILENO);
    close(file);
}

/* `status` is that of the launches. */
static const char *end_capture(yoke_context *context, yoke_status status) {
    if (status == YOKE_OK)
        status = yoke_context_finish(context);
    ssize_t size = pread(STDOUT_FILENO, printed, sizeof printed - 1, 0);
    assert_int_equal(dup2(terminal, STDOUT_FILENO), STDOUT_FILENO);
    close(terminal);
    assert_ok(status);
    assert_true(size >= 0);
    printed[size] = '\0';
    return printed;
}

static void numbers_and_vectors_print_as_in_c(void **state) {
    yoke_kernel *kernel = glsl_kernel(
        *state,
        PRINTS "layout(push_constant) uniform P { int n; float x; };\n"
               "void main() {\n"
               "    debugPrintfEXT(\"n=%d %u %04x, x=%6.2f %g 100%%\", n, 7u, 255, x, x);\n"
               "    debugPrintfEXT(\"(%.1v3f) (%v2d) %d\\n\", vec3(x, 2, 3), ivec2(n), n < 0);\n"
               "    debugPrintfEXT(\"%f %d %d %s %n\", n, x);\n"
               "    debugPrintfEXT(\"\");\n"
               "}");
    start_capture();
    yoke_status status = YOKE_LAUNCH(kernel, YOKE_SIZE(1), -3, 1.5);
    assert_string_equal(end_capture(*state, status), "n=-3 7 00ff, x=  1.50 1.5 100%\n"
                                                     "(1.5, 2.0, 3.0) (-3, -3) 1\n"
                                                     "-3.000000 1.5 (missing) %s %n\n"
                                                     "\n");
}

static void wide_and_narrow_numbers_print(void **state) {
    yoke_kernel *kernel =
        glsl_kernel(*state, PRINTS
                    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                    "layout(push_constant) uniform P { int n; };\n"
                    "void main() { debugPrintfEXT(\"%ld %lu %ul %.12f %d %u\", int64_t(n) << 40,\n"
                    "    uint64_t(-n) << 62, 5ul, 1.0lf / n, int16_t(n), uint8_t(n)); }");
    start_capture();
    yoke_status status = YOKE_LAUNCH(kernel, YOKE_SIZE(1), -3);
    assert_string_equal(end_capture(*state, status),
                        "-3298534883328 13835058055282163712 5 -0.333333333333 -3 253\n");
}

static void launches_print_once_each_and_in_order(void **state) {
    yoke_kernel *kernel = glsl_kernel(
        *state, PRINTS "layout(local_size_x = 8) in;\n"
                       "layout(set = 2, binding = 5) buffer Y { uint y[]; };\n"
                       "void main() { if (" ITEM " == 13) debugPrintfEXT(\"%u\", y[0]++); }");
    yoke_buffer *y = zeros(*state, 1, YOKE_U32);
    yoke_graph *graph = NULL;
    assert_ok(yoke_record_begin(*state, &graph));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(32), y));
    assert_ok(YOKE_LAUNCH(kernel, YOKE_SIZE(32), y));
    assert_ok(yoke_record_end(graph));
    start_capture();
    yoke_status status = yoke_graph_replay(graph, 3);
    assert_string_equal(end_capture(*state, status), "0\n1\n2\n3\n4\n5\n");
}

static void too_much_output_is_cut_with_a_note(void **state) {
    yoke_kernel *kernel =
        glsl_kernel(*state, PRINTS "layout(local_size_x = 64) in;\n"
                                   "layout(push_constant) uniform P { int n; };\n"
                                   "void main() { debugPrintfEXT(\"line %d\", n); }");
    start_capture();
    const char *at = end_capture(*state, YOKE_LAUNCH(kernel, YOKE_SIZE(300000), 7));
    size_t lines = 0;
    for (; strncmp(at, "line 7\n", 7) == 0; at += 7)
        lines++;
    assert_in_range(lines, 100000, 299999);
    assert_non_null(strstr(at, "output is lost"));
    assert_ptr_equal(strchr(at, '\n') + 1, at + strlen(at));
}

int main(void) {
    require_spirv();
    const struct CMUnitTest tests[] = {
        TEST(numbers_and_vectors_print_as_in_c),
        TEST(wide_and_narrow_numbers_print),
        TEST(launches_print_once_each_and_in_order),
        TEST(too_much_output_is_cut_with_a_note),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
