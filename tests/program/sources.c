/* From files, text and options to what the plugin is given. */
#include "fixture.h"

static void the_ending_tells_the_language(void **state) {
    static const char *const cases[][2] = {
        {"a.cu", "cuda"},          {"a.ptx", "ptx"},   {"a.cubin", "cubin"}, {"a.fatbin", "cubin"},
        {"a.spvasm", "spirv-asm"}, {"a.comp", "glsl"}, {"a.GLSL", "glsl"}};
    yoke_context *context = open_paper("");
    yoke_program *program;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i][0], "kernel k");
        assert_fails(yoke_program_load(context, cases[i][0], NULL, &program), YOKE_ERROR_BUILD,
                     cases[i][1]);
    }
    write_text("blur.comp.spv", "kernel k");
    assert_has(code_of(from_file(context, "blur.comp.spv", NULL)), "language: spirv\nmain: blur\n");
    write_text("Heat.CL", "kernel k");
    assert_has(code_of(from_file(context, "Heat.CL", NULL)), "name: Heat.CL\nlanguage: opencl\n");
    write_text("heat.cl.txt", "kernel k");
    assert_fails(yoke_program_load(context, "heat.cl.txt", NULL, &program), YOKE_ERROR_ARGUMENT,
                 "heat.cl.txt: the file's ending tells no language");
    assert_null(program);
    assert_ok(yoke_context_close(context));
}

static void text_without_a_path_has_no_folder(void **state) {
    yoke_context *context = open_paper("");
    assert_has(code_of(from_text(context, "kernel k")),
               "name: <source>\nlanguage: opencl\nmain: main\ntext: kernel k\n");
    assert_ok(yoke_context_close(context));
}

static void a_byte_order_mark_and_a_final_nul_are_dropped(void **state) {
    static const char text[] = "\xef\xbb\xbfkernel k";
    write_bytes("a.cl", text, sizeof text);
    yoke_context *context = open_paper("");
    assert_has(code_of(from_file(context, "a.cl", NULL)), "text: kernel k\n");
    assert_has(code_of(from_text(context, text)), "text: kernel k\n");
    assert_ok(yoke_context_close(context));
}

static void what_is_not_text_is_named(void **state) {
    static const struct {
        const char *bytes;
        size_t size;
        const char *cause;
    } cases[] = {{"\xff\xfek\0e\0", 6, "found UTF-16; save it as UTF-8"},
                 {"\xfe\xff\0k\0e", 6, "found UTF-16; save it as UTF-8"},
                 {"\xff\xfe\0\0k\0\0\0", 8, "found UTF-32"},
                 {"k\0e\0r\0", 6, "a NUL at byte 1"},
                 {"\x03\x02\x23\x07\0\0\1\0", 8, "a SPIR-V binary"},
                 {"{\\rtf1 kernel}", 14, "rich text"}};
    yoke_context *context = open_paper("");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_program *program;
        write_bytes("a.cl", cases[i].bytes, cases[i].size);
        assert_fails(yoke_program_load(context, "a.cl", NULL, &program), YOKE_ERROR_BUILD,
                     cases[i].cause);
        assert_has(yoke_last_error(), "a.cl");
    }
    assert_int_equal(stats_of(context).compiles, 0);
    assert_ok(yoke_context_close(context));
}

static void a_file_that_cannot_be_a_source_says_why(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program;
    assert_fails(yoke_program_load(context, "gone.cl", NULL, &program), YOKE_ERROR_IO,
                 "gone.cl: No such file");
    assert_int_equal(mkdir("folder.cl", 0700), 0);
    assert_fails(yoke_program_load(context, "folder.cl", NULL, &program), YOKE_ERROR_IO,
                 "Is a directory");
    assert_fails(yoke_program_load(context, "kernel void k() {\n}", NULL, &program), YOKE_ERROR_IO,
                 "found lines of text");
    write_text("huge.spv", "");
    assert_fails(yoke_program_load(context, "huge.spv", NULL, &program), YOKE_ERROR_BUILD, "empty");
    assert_int_equal(truncate("huge.spv", (256 << 20) + 1), 0);
    assert_fails(yoke_program_load(context, "huge.spv", NULL, &program), YOKE_ERROR_ARGUMENT,
                 "256 MiB");
    assert_int_equal(unlink("huge.spv"), 0);
    assert_ok(yoke_context_close(context));
}

static void options_become_words_with_absolute_folders(void **state) {
    char here[PATH_MAX], expected[3 * PATH_MAX];
    assert_non_null(getcwd(here, sizeof here));
    assert_int_equal(mkdir("src", 0700), 0);
    write_text("src/a.cl", "kernel k");
    yoke_source source = SOURCE(.path = "src/a.cl", .options = "-DOWN");
    yoke_program_params params = {
        sizeof params, &source, 1,
        .options =
            " -D N=4\t-DT=\"unsigned int\" -DS='\"a b\"' -DQ=\\\"x\\\" '' -I 'my inc' -I/usr\n"};
    yoke_context *context = open_paper("");
    yoke_program *program;
    assert_ok(yoke_program_create(context, &params, &program));
    (void)snprintf(expected, sizeof expected,
                   "main: a\noption: -I%s/src\noption: -DN=4\noption: -DT=unsigned int\n"
                   "option: -DS=\"a b\"\noption: -DQ=\"x\"\noption: -I%s/my inc\noption: -I/usr\n"
                   "option: -DOWN\ntext:",
                   here, here);
    assert_has(code_of(program), expected);
    assert_ok(yoke_context_close(context));
}

static void bad_options_are_refused(void **state) {
    static const char *const cases[][2] = {{"-DS=\"open", "open a quote (\")"},
                                           {"-DA -I", "-I needs a folder"},
                                           {"-D -w", "-D needs a name"}};
    yoke_context *context = open_paper("");
    yoke_program *program;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(yoke_program_from_source(context, "", NULL, cases[i][0], &program),
                     YOKE_ERROR_ARGUMENT, cases[i][1]);
    assert_ok(yoke_context_close(context));
}

static void the_params_are_copied(void **state) {
    char text[] = "kernel k", expression[] = "f<int>", constant[] = "N=4", name[] = "blur";
    yoke_source source = SOURCE(.data = text, .size = strlen(text), .kernel_name = name);
    yoke_program_params params = {sizeof params,
                                  &source,
                                  1,
                                  .name_expressions = (const char *[]){expression, NULL},
                                  .constants = (const char *[]){constant, NULL},
                                  .flags = YOKE_PROGRAM_DEFER};
    yoke_context *context = open_paper("");
    yoke_program *program;
    assert_ok(yoke_program_create(context, &params, &program));
    text[0] = expression[0] = constant[0] = name[0] = '=';
    assert_ok(yoke_program_build(program, NULL));
    assert_has(code_of(program), "main: blur\ntext: kernel k\nexpression: f<int>\nconstant: N=4\n");
    assert_fails(yoke_program_create(context, &params, &program), YOKE_ERROR_ARGUMENT,
                 "NAME=VALUE");
    assert_ok(yoke_context_close(context));
}

static void incomplete_params_are_refused(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program;
    yoke_source source = SOURCE(.language = "opencl");
    assert_fails(from_sources(context, &source, 0, 0, &program), YOKE_ERROR_ARGUMENT, "one source");
    assert_fails(from_sources(context, &source, 1, 0, &program), YOKE_ERROR_ARGUMENT,
                 "a path or data");
    assert_fails(from_sources(context, &source, 1, 64, &program), YOKE_ERROR_ARGUMENT, "flags");
    source.struct_size = 0;
    assert_fails(from_sources(context, &source, 1, 0, &program), YOKE_ERROR_ARGUMENT,
                 "sizeof(yoke_source)");
    assert_fails(yoke_program_from_source(context, "x", "host", NULL, &program),
                 YOKE_ERROR_ARGUMENT, "yoke_program_from_functions");
    assert_fails(yoke_program_load(context, NULL, NULL, &program), YOKE_ERROR_ARGUMENT, "path");
    assert_fails(yoke_program_load(context, "a.cl", NULL, NULL), YOKE_ERROR_ARGUMENT, "program");
    assert_ok(yoke_context_close(context));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_ending_tells_the_language),
        TEST(text_without_a_path_has_no_folder),
        TEST(a_byte_order_mark_and_a_final_nul_are_dropped),
        TEST(what_is_not_text_is_named),
        TEST(a_file_that_cannot_be_a_source_says_why),
        TEST(options_become_words_with_absolute_folders),
        TEST(bad_options_are_refused),
        TEST(the_params_are_copied),
        TEST(incomplete_params_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
