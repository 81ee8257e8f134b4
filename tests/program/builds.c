/* Builds, variants, and kernels by name. */
#include "fixture.h"
#include <pthread.h>

static yoke_build_status status_of(yoke_program *program, yoke_device *device) {
    yoke_build_status status;
    assert_ok(yoke_program_status(program, device, &status));
    return status;
}

static yoke_program *deferred(yoke_context *context, const char *text) {
    yoke_program *program;
    yoke_source source = SOURCE(.data = text);
    assert_ok(from_sources(context, &source, 1, YOKE_PROGRAM_DEFER, &program));
    return program;
}

/* The first is for device 0, and the second for device 1. */
static yoke_program *variants(yoke_context *context, const char *opencl, const char *glsl) {
    yoke_program *program;
    yoke_source sources[] = {SOURCE(.path = "k.comp", .data = glsl),
                             SOURCE(.path = "k.cl", .data = opencl)};
    assert_ok(from_sources(context, sources, 2, 0, &program));
    return program;
}

static yoke_status use_on(yoke_kernel *kernel, yoke_device *device) {
    int64_t value;
    return yoke_kernel_attribute(kernel, device, "local_bytes", &value);
}

static void a_failed_build_carries_the_log(void **state) {
    static const char text[] = "say a.cl:3: no such thing\nfail";
    yoke_context *context = open_paper("");
    yoke_program *program;
    assert_fails(yoke_program_from_source(context, text, NULL, NULL, &program), YOKE_ERROR_BUILD,
                 "cannot build <source> for paper:0: the compiler gave up\na.cl:3: no such thing");
    assert_int_equal(yoke_last_native_error(), -11);
    program = deferred(context, text);
    assert_int_equal(status_of(program, NULL), YOKE_BUILD_NONE);
    assert_fails(yoke_program_build(program, NULL), YOKE_ERROR_BUILD, "no such thing");
    assert_int_equal(status_of(program, NULL), YOKE_BUILD_FAILED);
    const char *log;
    assert_ok(yoke_program_log(program, NULL, &log));
    assert_fails(yoke_program_build(program, NULL), YOKE_ERROR_BUILD, "no such thing");
    assert_string_equal(log, "a.cl:3: no such thing\n");
    assert_ok(yoke_context_close(context));
}

static void a_failed_build_names_characters_that_only_look_like_ascii(void **state) {
    static const char text[] = "// \u201Cfine\u201D\n\"a\u00A0b\" /* \u2013\n*/ "
                               "x\u00A0=\u00A0\u2018y\n#include \"h.h\"\nfail";
    yoke_context *context = open_paper("");
    yoke_program *program;
    write_text("h.h", "\n\n1 \u2212 2");
    assert_fails(yoke_program_from_source(context, text, NULL, NULL, &program), YOKE_ERROR_BUILD,
                 "gave up\nline 3 of <source> has a no-break space (U+00A0); type a plain space\n"
                 "line 3 of <source> has a curly quote (U+2018); type '\n"
                 "line 3 of an included file has a minus sign (U+2212); type -");
    assert_ok(yoke_context_close(context));
}

static void a_failed_build_can_be_tried_again(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program = deferred(context, "kernel k");
    write_text("refuse", "");
    assert_fails(yoke_program_build(program, NULL), YOKE_ERROR_BUILD, "refuses this blob");
    assert_string_equal(yoke_kernel_name(kernel_of(program, "k")), "k");
    assert_int_equal(status_of(program, NULL), YOKE_BUILD_DONE);
    assert_ok(yoke_context_close(context));
}

static void *build_it(void *program) {
    return yoke_program_build(program, NULL) == YOKE_OK ? program : NULL;
}

static void threads_share_one_compile_and_block_no_other(void **state) {
    yoke_context *context = open_paper("cache_dir=off");
    yoke_program *programs[] = {deferred(context, "await go"), deferred(context, "await go")};
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, build_it, programs[i % 2]), 0);
    await_file("awaiting");
    while (status_of(programs[0], NULL) != YOKE_BUILD_RUNNING ||
           status_of(programs[1], NULL) != YOKE_BUILD_RUNNING)
        usleep(1000);
    from_text(context, "kernel other");
    write_text("go", "");
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *built;
        assert_int_equal(pthread_join(threads[i], &built), 0);
        assert_non_null(built);
    }
    assert_int_equal(stats_of(context).compiles, 2);
    assert_int_equal(stats_of(context).cache_hits, 1);
    assert_ok(yoke_context_close(context));
}

static void a_program_may_be_closed_while_it_builds(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program = deferred(context, "await go");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, build_it, program), 0);
    await_file("awaiting");
    assert_ok(yoke_program_close(program));
    write_text("go", "");
    void *built;
    assert_int_equal(pthread_join(thread, &built), 0);
    assert_non_null(built);
    assert_ok(yoke_context_close(context));
}

static void each_device_builds_the_first_variant_that_it_takes(void **state) {
    yoke_context *context = open_paper("");
    yoke_device *card = device_of(context, "1"), *home;
    yoke_program *program = variants(context, "kernel k", "kernel k");
    assert_ok(yoke_program_device(program, &home));
    assert_ptr_equal(home, device_of(context, NULL));
    assert_has(code_of(program), "name: k.cl\n");
    assert_int_equal(status_of(program, card), YOKE_BUILD_NONE);
    assert_ok(use_on(kernel_of(program, "k"), card));
    const char *code;
    assert_ok(yoke_program_code(program, card, &code));
    assert_has(code, "name: k.comp\n");
    assert_fails(yoke_program_build(from_text(context, ""), card), YOKE_ERROR_BUILD, "glsl");

    yoke_context *other = open_paper("");
    assert_fails(yoke_program_build(program, device_of(other, NULL)), YOKE_ERROR_ARGUMENT,
                 "another context");
    assert_ok(yoke_context_close(other));
    assert_ok(yoke_context_close(context));
}

static void parts_are_linked_if_the_device_takes_them_all(void **state) {
    yoke_context *context = open_paper("");
    yoke_source parts[] = {SOURCE(.data = "kernel a"), SOURCE(.data = "kernel b"),
                           SOURCE(.data = "kernel c", .language = "GLSL")};
    yoke_program *program;
    assert_ok(from_sources(context, parts, 2, YOKE_PROGRAM_LINK, &program));
    assert_has(code_of(program), "link: yes");
    const char *name;
    assert_ok(yoke_program_kernel_name(program, 1, &name));
    assert_string_equal(name, "b");
    assert_fails(yoke_program_kernel_name(program, 2, &name), YOKE_ERROR_NOT_FOUND, "2 kernels");
    assert_fails(from_sources(context, parts, 3, YOKE_PROGRAM_LINK, &program), YOKE_ERROR_BUILD,
                 "glsl");
    assert_ok(yoke_context_close(context));
}

static void variants_must_take_the_same_arguments(void **state) {
    static const char *const cases[][2] = {
        {"kernel k float*:out float*:in float:scale b32:count", NULL},
        {"kernel k b64:y b64:x float:a int:n", NULL},
        {"kernel k float*:y readonly*:x float:a", "one has 4 parameters and the other 3"},
        {"kernel k float*:y readonly*:x int:a int:n", "'a' is float in one and int in the other"},
        {"kernel k float*:y readonly*:x float4:a int:n", "'a' is float in one and float4"},
        {"kernel k float:y readonly*:x float:a int:n", "'y' is float* in one and float in"},
        {"kernel k float*:y readonly*:x float:a b64:n", "'n' is int in one and b64"}};
    yoke_context *context = open_paper("");
    yoke_device *card = device_of(context, "1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_program *program =
            variants(context, "kernel k float*:y readonly*:x float:a int:n", cases[i][0]);
        yoke_status expected = cases[i][1] ? YOKE_ERROR_BUILD : YOKE_OK;
        assert_fails(yoke_program_build(program, card), expected, cases[i][1]);
        assert_fails(use_on(kernel_of(program, "k"), card), expected, cases[i][1]);
        assert_ok(use_on(kernel_of(program, "k"), NULL));
    }
    assert_fails(use_on(kernel_of(variants(context, "kernel k", "kernel j"), "k"), card),
                 YOKE_ERROR_BUILD, "k.comp has no kernel 'k'; it has j");
    assert_ok(yoke_context_close(context));
}

static void an_order_matches_variants_by_name(void **state) {
    yoke_context *context = open_paper("");
    yoke_device *card = device_of(context, "1");
    yoke_program *program = variants(context, "kernel k float*:y readonly*:x float:a int:n",
                                     "kernel k readonly*:x float*:y int:n float:a");
    assert_ok(yoke_program_build(program, card));
    assert_fails(use_on(kernel_of(program, "k"), card), YOKE_ERROR_BUILD,
                 "they list 'y' in different places");
    const char *order[] = {"a", "n", "x", "y"};
    yoke_kernel *kernel, *again;
    assert_ok(yoke_program_kernel_ordered(program, "k", order, 4, &kernel));
    assert_ok(yoke_program_kernel_ordered(program, "k", order, 4, &again));
    assert_ptr_equal(kernel, again);
    assert_string_equal(yoke_kernel_signature(kernel), "k(float a, int n, readonly* x, float* y)");

    yoke_queue *queue;
    float x = 0, y[2] = {0};
    assert_ok(yoke_device_queue(card, &queue));
    assert_ok(yoke_context_set_mode(capture(context), YOKE_MODE_TRACE_LAUNCHES));
    assert_ok(YOKE_LAUNCH_ON(queue, kernel, YOKE_SIZE(1), 2.5, 7, YOKE_ARRAY(&x, 1, YOKE_F32),
                             YOKE_ARRAY(y, 2, YOKE_F32)));
    assert_has(logged(), "float a = 2.5, int n = 7, readonly* x: read 4 B, float* y: read-write 8");

    assert_fails(yoke_program_kernel_ordered(program, "k", order, 3, &kernel), YOKE_ERROR_ARGUMENT,
                 "leaves out 'y'");
    order[1] = "a";
    assert_fails(yoke_program_kernel_ordered(program, "k", order, 4, &kernel), YOKE_ERROR_ARGUMENT,
                 "repeats 'a'");
    order[1] = "m";
    assert_fails(yoke_program_kernel_ordered(program, "k", order, 4, &kernel), YOKE_ERROR_ARGUMENT,
                 "unknown 'm'");
    assert_ok(yoke_context_close(context));
}

static void a_wrong_name_lists_the_real_ones(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program = from_text(context, "kernel saxpy\nkernel scale");
    yoke_kernel *kernel;
    assert_ptr_equal(kernel_of(program, "scale"), kernel_of(program, "scale"));
    assert_fails(yoke_program_kernel(program, "saxpi", &kernel), YOKE_ERROR_NOT_FOUND,
                 "no kernel 'saxpi'; it has saxpy, scale; did you mean 'saxpy'?");
    assert_fails(yoke_program_kernel(from_text(context, ""), "k", &kernel), YOKE_ERROR_NOT_FOUND,
                 "nor any other");
    assert_ok(yoke_context_close(context));
}

static void a_kernel_past_a_limit_spoils_no_other(void **state) {
    char text[2048] = "kernel fits page:p\nkernel big page:p int:n\nkernel pictures image:i\n"
                      "kernel many";
    for (size_t i = 0; i <= YOKE_MAX_PARAMS; i++)
        memcpy(text + strlen(text), " int", sizeof " int");
    yoke_context *context = open_paper("");
    yoke_program *program = from_text(context, text);
    yoke_kernel *kernel;
    assert_fails(yoke_program_kernel(program, "big", &kernel), YOKE_ERROR_BUILD, "4100 bytes");
    assert_fails(yoke_program_kernel(program, "many", &kernel), YOKE_ERROR_BUILD, "257 parameters");
    assert_fails(yoke_program_kernel(program, "pictures", &kernel), YOKE_ERROR_UNSUPPORTED,
                 "paper has no images");
    assert_int_equal(yoke_kernel_param_count(kernel_of(program, "fits")), 1);
    assert_ok(yoke_context_close(context));
}

static void every_kernel_has_the_common_attributes(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program = from_text(context, "kernel k");
    yoke_kernel *kernel = kernel_of(program, "k");
    const int64_t expected[] = {64, 48};
    const char *name;
    int64_t value;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_ok(yoke_kernel_attribute_name(kernel, NULL, i, &name));
        assert_ok(yoke_kernel_attribute(kernel, NULL, name, &value));
        assert_int_equal(value, expected[i]);
    }
    assert_fails(yoke_kernel_attribute_name(kernel, NULL, 2, &name), YOKE_ERROR_NOT_FOUND, NULL);
    assert_fails(yoke_kernel_attribute(kernel, NULL, "registers", &value), YOKE_ERROR_NOT_FOUND,
                 "it has max_group_items, local_bytes");
    assert_fails(yoke_kernel_set_attribute(kernel, NULL, "local_bytes", 1), YOKE_ERROR_UNSUPPORTED,
                 "read, not set");
    uint32_t groups;
    assert_fails(yoke_kernel_occupancy(kernel, NULL, 65, 0, &groups), YOKE_ERROR_ARGUMENT,
                 "1 to 64");
    assert_fails(yoke_kernel_occupancy(kernel, NULL, 64, 0, &groups), YOKE_ERROR_UNSUPPORTED,
                 "occupancy");
    yoke_buffer *buffer;
    assert_fails(yoke_program_global(program, NULL, "g", YOKE_F32, &buffer), YOKE_ERROR_UNSUPPORTED,
                 "'g'");
    assert_ok(yoke_context_close(context));
}

static void a_retained_program_still_describes_its_kernels(void **state) {
    yoke_context *context = open_paper("");
    yoke_program *program = from_text(context, "kernel k float*:y int");
    yoke_kernel *kernel = kernel_of(program, "k");
    const char *name;
    assert_ok(yoke_program_kernel_name(program, 0, &name));
    yoke_program_retain(program);
    assert_ok(yoke_context_close(context));
    yoke_param param = {.struct_size = sizeof param};
    assert_ok(yoke_kernel_param(kernel, 1, &param));
    assert_string_equal(param.name, "arg1");
    assert_string_equal(name, "k");
    assert_string_equal(yoke_kernel_signature(kernel), "k(float* y, int arg1)");
    assert_fails(yoke_kernel_param(kernel, 2, &param), YOKE_ERROR_NOT_FOUND, "2 parameters");
    assert_fails(use_on(kernel, NULL), YOKE_ERROR_RELEASED, NULL);
    assert_ok(yoke_program_release(program));
}

static void the_code_and_the_model_are_shown_on_request(void **state) {
    yoke_context *context = capture(open_paper(""));
    from_text(context, "kernel quiet");
    assert_string_equal(logged(), "");
    assert_ok(yoke_context_set_mode(context, YOKE_MODE_SHOW_CODE));
    from_text(context, "kernel k\r\n\x1b[2J\n");
    assert_has(logged(), "yoke: source <source> (opencl) for paper:0\nkernel k\n?[2J\n"
                         "yoke: code made from <source> for paper:0\nname: <source>\n");
    assert_ok(yoke_context_set_mode(capture(context), YOKE_MODE_SHOW_KERNEL_MODEL));
    from_text(context, "kernel k readonly*:x page:p");
    assert_string_equal(logged(),
                        "yoke: kernel k(readonly* x, page p) on paper:0\n"
                        "  x                readonly*            buffer, read, 4 bytes each\n"
                        "  p                page                 value, 4096 bytes\n"
                        "  max_group_items = 64\n  local_bytes = 48\n");
    assert_ok(yoke_context_close(context));
}

static void a_stream_takes_a_pointer_of_unknown_kind_as_written(void **state) {
    yoke_context *context = open_paper("");
    yoke_kernel *kernel = kernel_of(from_text(context, "kernel k b64:table"), "k");
    float table[3] = {0};
    yoke_stream_params params = {.struct_size = sizeof params, .items = 2, .chunk_items = 1};
    yoke_arg arg = YOKE_WHOLE(YOKE_ARRAY(table, 3, YOKE_F32));
    assert_fails(yoke_stream(kernel, &params, &arg, 1), YOKE_ERROR_ARGUMENT, "mark it readonly");
    arg = YOKE_READONLY(arg);
    assert_ok(yoke_stream(kernel, &params, &arg, 1));
    assert_ok(yoke_context_close(context));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_failed_build_carries_the_log),
        TEST(a_failed_build_names_characters_that_only_look_like_ascii),
        TEST(a_failed_build_can_be_tried_again),
        TEST(threads_share_one_compile_and_block_no_other),
        TEST(a_program_may_be_closed_while_it_builds),
        TEST(each_device_builds_the_first_variant_that_it_takes),
        TEST(parts_are_linked_if_the_device_takes_them_all),
        TEST(variants_must_take_the_same_arguments),
        TEST(an_order_matches_variants_by_name),
        TEST(a_wrong_name_lists_the_real_ones),
        TEST(a_kernel_past_a_limit_spoils_no_other),
        TEST(every_kernel_has_the_common_attributes),
        TEST(a_retained_program_still_describes_its_kernels),
        TEST(the_code_and_the_model_are_shown_on_request),
        TEST(a_stream_takes_a_pointer_of_unknown_kind_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
