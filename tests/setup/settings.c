/* Keys, values, option strings and config files. */
#include "fixture.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static void values_take_their_standard_spelling(void **state) {
    (void)state;
    const char *cases[][3] = {
        {"profile", "YES", "on"},
        {"profile", "True", "on"},
        {"profile", " 1 ", "on"},
        {"minimize_copies", "No", "off"},
        {"backend", "Cuda , opencl", "cuda,opencl"},
        {"device", "GPU", "gpu"},
        {"trace", "launches, COPIES", "copies,launches"},
        {"trace", "calls copies launches", "on"},
        {"trace", "false", "off"},
        {"cache_size", "010", "10"},
        {"cache_size", "2048", "2K"},
        {"cache_size", "512 MiB", "512M"},
        {"cache_size", "1.5gb", "1536M"},
        {"cache_size", "4096T", "4096T"},
        {"memory_limit", "0", "off"},
        {"memory_limit", "1G", "1G"},
        {"cache_dir", "False", "off"},
        {"cache_dir", "~/Kernels", "/home/someone/Kernels"},
        {"plugin_path", ":/a: /b::", "/a:/b"},
        {"profile_file", "/tmp/A.HTML", "/tmp/A.HTML"},
        {"alpha.level", "010", "10"},
        {"alpha.level", "-5", "-5"},
        {"alpha.log", "Off", "off"},
        {"alpha.style", "FANCY", "fancy"},
        {"alpha.even", "aB", "aB"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t spelling = 1; spelling <= 2; spelling++) {
            yoke_context *context = open_without_device(cases[i][0], cases[i][spelling]);
            assert_string_equal(setting_of(context, cases[i][0]).value, cases[i][2]);
            assert_ok(yoke_context_close(context));
        }
}

static void bad_options_say_what_was_expected(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"profile=tomato", "option: [yoke] profile: expected on or off, found 'tomato'"},
        {"profile=of", "did you mean 'off'?"},
        {"profile=", "expected on or off"},
        {"bakend=alpha", "unknown key 'bakend' in [yoke]; did you mean 'backend'?"},
        {"minimise-copies=on", "did you mean 'minimize_copies'?"},
        {"colour=red", "its keys are backend, device, "},
        {"backend=alhpa", "no backend 'alhpa' is installed; did you mean 'alpha'?"},
        {"backend=alpha,alhpa", "did you mean 'alpha'?"},
        {"backend=atuo", "did you mean 'auto'?"},
        {"backend=nothing", "the installed ones are alpha"},
        {"backend=auto,alpha", "expected auto, a backend's name or a list"},
        {"backend=alpha, profile", "write profile=VALUE"},
        {"backend=alpha profile=on", "found 'alpha profile=on'"},
        {"trace=copies,lanches", "did you mean 'launches'?"},
        {"cache_size=-1", "expected a size"},
        {"cache_size=1,5G", "expected a size"},
        {"cache_size=1.024M", "expected a size"},
        {"cache_size=1.5", "expected a size"},
        {"cache_size=12Q", "expected a size"},
        {"cache_size=8388608T", "expected a size"},
        {"cache_size=18446744073709551617", "expected a size"},
        {"profile_file=out.txt", "ends in .json or .html"},
        {"alpha.level=21", "[alpha] level: expected a whole number from -5 to 20, found '21'"},
        {"alpha.level=2.5", "expected a whole number"},
        {"alpha.style=fnacy", "one of plain, fancy, found 'fnacy'; did you mean 'fancy'?"},
        {"alpha.even=odd", "expected an even number of letters, found 'odd'"},
        {"alpha.levle=1", "unknown key 'levle' in [alpha]; did you mean 'level'?"},
        {"alhpa.level=1", "did you mean [alpha]?"},
        {"profile", "expected key=value"},
        {"=on", "expected key=value"},
        {"device='gpu", "never closed"},
        {"device='gpu' 0", "expected a comma after the closing quote"},
        {"config=absent.conf", "absent.conf: No such file"},
        {"config=plugins", "plugins: Is a directory"},
        {"config=/dev/zero", "at most 65536 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], YOKE_ERROR_CONFIG, cases[i][1]);
    const char *nothing = NULL;
    yoke_context *context = NULL;
    assert_fails(yoke_context_open_with(&nothing, &nothing, 1, 0, &context), YOKE_ERROR_ARGUMENT,
                 "a key or a value is NULL");
}

static void option_strings_hold_lists_and_quotes(void **state) {
    (void)state;
    write_file("my, own.conf", "[alpha]\nlevel = 7\n");
    yoke_context *context =
        open_context(" Backend = absent,alpha, alpha.devices=g1,c2, , absent.x=1,"
                     "config='my, own.conf' , alpha.even=\"a=',\",");
    assert_string_equal(setting_of(context, "backend").value, "absent,alpha");
    assert_string_equal(setting_of(context, "alpha.devices").value, "g1,c2");
    assert_string_equal(setting_of(context, "alpha.level").value, "7");
    assert_string_equal(setting_of(context, "alpha.even").value, "a=',");
    assert_ok(yoke_context_close(context));
}

static void each_switch_has_its_mode_bit(void **state) {
    (void)state;
    const struct {
        const char *option;
        yoke_mode bits;
    } cases[] = {
        {"require_fp64=on", YOKE_MODE_REQUIRE_FP64},
        {"minimize_copies=on", YOKE_MODE_MINIMIZE_COPIES},
        {"trace=on", YOKE_MODE_TRACE},
        {"trace=copies", YOKE_MODE_TRACE_COPIES},
        {"trace=launches,calls", YOKE_MODE_TRACE_LAUNCHES | YOKE_MODE_TRACE_CALLS},
        {"profile=on", YOKE_MODE_PROFILE},
        {"profile_file=p.json", YOKE_MODE_PROFILE},
        {"profile_file=p.json, profile=off", 0},
        {"show_code=on", YOKE_MODE_SHOW_CODE},
        {"show_kernel_model=on", YOKE_MODE_SHOW_KERNEL_MODEL},
        {"show_compute_model=on", YOKE_MODE_SHOW_COMPUTE_MODEL},
        {"info=on", YOKE_MODE_INFO},
        {"synchronous=on", YOKE_MODE_SYNCHRONOUS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_context *context =
            open_context(text_of("minimize_copies=off, alpha.devices=g1d, %s", cases[i].option));
        assert_int_equal(yoke_context_mode(context), YOKE_MODE_GPU | cases[i].bits);
        assert_ok(yoke_context_close(context));
    }
    yoke_context *context = open_context("backend=alpha, alpha.devices=c1");
    assert_int_equal(yoke_context_mode(context), YOKE_MODE_CPU | YOKE_MODE_MINIMIZE_COPIES);
    assert_ok(yoke_context_close(context));
}

static void files_read_alike_however_they_are_saved(void **state) {
    (void)state;
    const char *files[] = {
        "[yoke]\ndevice = model 1\n[alpha]\nlevel = 7\n",
        "\xEF\xBB\xBF[yoke]\r\ndevice = model 1\r\n\r\n[alpha]\r\nlevel = 7",
        "[yoke]\rdevice = model 1\r[alpha]\rlevel = 7\r",
        "[YOKE]\nDevice=Model 1\n[ Alpha ]\n\tLEVEL\t=\t7\t\n",
        "[yoke] # main\ndevice = \"model 1\" ; why\n[alpha];x\nlevel = '7'# why\n",
        "# C:\\temp\\\n[yoke]\ndevice = model 1 # it's \"this\" \\\n[alpha]\nlevel = 7 ; x = 1\n",
        "device = model 1\nalpha.level = 7\n",
        "[alpha]\nlevel = 1\n[absent]\nany = thing\n[yoke]\ndevice = model 1\n[alpha]\nlevel = 7\n",
        text_of("# %02000d\ndevice = model 1\n[alpha]\nlevel = 7\n", 0),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_file("a.conf", files[i]);
        yoke_context *context = open_without_device("config", "a.conf");
        assert_string_equal(setting_of(context, "device").value, "model 1");
        assert_string_equal(setting_of(context, "alpha.level").value, "7");
        assert_ok(yoke_context_close(context));
    }
}

static void bad_files_name_the_line(void **state) {
    (void)state;
    const char *cases[][2] = {
        {"[yoke]\r\n\r\nbackend: alpha\r\n", "a.conf:3: expected key = value"},
        {"[yoke\n", "a.conf:1: expected a heading"},
        {"[]\n", "a.conf:1: expected a heading"},
        {"[yoke] backend = alpha\n", "a.conf:1: expected a heading"},
        {"#\ncache_dir = /a#b\n", "a.conf:2: put a value with # or ; in quotes"},
        {"cache_dir = /a\\\nprofile = on\n", "a.conf:1: a value cannot go on in the next line"},
        {"cache_dir = \"/a\n", "a.conf:1: the quote is never closed"},
        {"cache_dir = \"/a\"/b\n", "a.conf:1: text follows the closing quote"},
        {"cache_dir = \u201C/a\u201D\n", "a.conf:1: these are typographic quotes"},
        {"cache_dir =\u00A0/a\n", "a.conf:1: this line has a no-break space"},
        {"\n\nprofil = on\n", "a.conf:3: unknown key 'profil' in [yoke]; did you mean 'profile'?"},
        {"[alpha]\nfast = 2\nfast = 1\n", "a.conf:2: [alpha] fast: expected on or off"},
        {"[yokes]\nbackend = alpha\n", "a.conf:2: key 'backend' is in the unknown section [yokes]"},
        {"[alpha]\nprofile = on\n",
         "a.conf:2: unknown key 'profile' in [alpha]; it belongs in [yoke]"},
        {text_of("device = %01100d\n", 0), "a.conf:1: a line may have at most 1000 bytes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("a.conf", cases[i][0]);
        assert_refused("config=a.conf", YOKE_ERROR_CONFIG, cases[i][1]);
    }
    write_bytes("a.conf", "\xFF\xFE[\0y\0", 6);
    assert_refused("config=a.conf", YOKE_ERROR_CONFIG, "save it as UTF-8");
}

static void paths_start_at_the_file_that_names_them(void **state) {
    (void)state;
    write_file("site/a.conf", "cache_dir = 'my #1;cache'\n[alpha]\nlog = run.log\n");
    yoke_context *context = open_context("config=site/a.conf, profile_file=p.json");
    assert_string_equal(setting_of(context, "cache_dir").value, here("site/my #1;cache"));
    assert_string_equal(setting_of(context, "alpha.log").value, here("site/run.log"));
    assert_string_equal(setting_of(context, "profile_file").value, here("p.json"));
    assert_ok(yoke_context_close(context));
    context = open_context(NULL);
    assert_string_equal(setting_of(context, "cache_dir").value, here("cache/yoke"));
    assert_ok(yoke_context_close(context));
}

static void a_backslash_in_a_value_is_kept(void **state) {
    (void)state;
    const char *cases[][2] = {{"\"a\\b\\\\c\\\"", "a\\b\\\\c\\"},
                              {"'a\\n' # \\", "a\\n"},
                              {"a\\b", "a\\b"},
                              {"\"\" ; none", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("a.conf", text_of("[alpha]\ndevices = %s\nlevel = 7\n", cases[i][0]));
        yoke_context *context = open_without_device("config", "a.conf");
        assert_string_equal(setting_of(context, "alpha.devices").value, cases[i][1]);
        assert_string_equal(setting_of(context, "alpha.level").value, "7");
        assert_ok(yoke_context_close(context));
    }
}

static void paths_in_a_file_can_name_variables_and_add_folders(void **state) {
    (void)state;
    setenv("USER", "ada", 1);
    setenv("SCRATCH", "/scratch", 1);
    write_file("site/a.conf", "cache_dir = $SCRATCH/${USER}_1/$$USER\nplugin_path = /a/$USER\n"
                              "plugin_path += $USER:/c\nplugin_path+=../plugins\n"
                              "expand_variables = on\n");
    unsetenv("YOKE_PLUGIN_PATH");
    yoke_context *context =
        open_context("config=site/a.conf, profile_file=/$USER.json, profile=off");
    setenv("YOKE_PLUGIN_PATH", "plugins", 1);
    assert_string_equal(setting_of(context, "cache_dir").value, "/scratch/ada_1/$USER");
    assert_string_equal(setting_of(context, "plugin_path").value,
                        text_of("/a/ada:%s:/c:%s", here("site/ada"), here("site/../plugins")));
    assert_string_equal(setting_of(context, "profile_file").value, "/$USER.json");
    assert_ok(yoke_context_close(context));
    assert_refused("cache_size+=1G", YOKE_ERROR_CONFIG, "only plugin_path can be added to");
}

static void a_dollar_is_itself_in_a_file_that_does_not_ask_for_variables(void **state) {
    (void)state;
    setenv("USER", "ada", 1);
    write_file("new.conf", "expand_variables = on\ncache_dir = /new/$USER\n");
    write_file("old.conf", "profile = off\nprofile_file = /old/$USER/${USER}$$.json\n");
    yoke_context *context = open_context("config=new.conf, config=old.conf");
    assert_string_equal(setting_of(context, "cache_dir").value, "/new/ada");
    assert_string_equal(setting_of(context, "profile_file").value, "/old/$USER/${USER}$$.json");
    assert_ok(yoke_context_close(context));
}

static void a_variable_that_is_unset_or_mistyped_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cache_dir = /a/$UNSET/b", "a.conf:2: [yoke] cache_dir: the variable UNSET is not set"},
        {"cache_dir = /a/${USER/b", "expected $NAME, ${NAME} or $$, found '${USER/b'"},
        {"cache_dir = /a/$", "found '$'"},
        {"yoke.expand_variables = maybe", "a.conf:2: expand_variables: expected on or off"}};
    unsetenv("UNSET");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("a.conf", text_of("expand_variables = on\n%s\n", cases[i][0]));
        assert_refused("config=a.conf", YOKE_ERROR_CONFIG, cases[i][1]);
    }
}

static void variables_set_keys_and_others_are_ignored(void **state) {
    (void)state;
    setenv("YOKE_ALPHA_HEAP_SIZE", "3k", 1);
    setenv("YOKE_ALPHA_UNKNOWN", "1", 1);
    setenv("YOKE_ROOT", "/opt/yoke", 1);
    yoke_context *context = open_context(NULL);
    yoke_setting setting = setting_of(context, "alpha.heap_size");
    assert_string_equal(setting.value, "3K");
    assert_string_equal(setting.origin, "YOKE_ALPHA_HEAP_SIZE");
    assert_string_equal(setting_of(context, "alpha.fast").origin, "default");
    assert_string_equal(setting_of(context, "alpha.fast").help, "be quick");
    assert_fails(yoke_context_setting(context, 1000, &setting), YOKE_ERROR_NOT_FOUND, "1000");
    assert_ok(yoke_context_close(context));
    setenv("YOKE_ALPHA_HEAP_SIZE", "big", 1);
    assert_refused(NULL, YOKE_ERROR_CONFIG, "YOKE_ALPHA_HEAP_SIZE: [alpha] heap_size: expected");
    unsetenv("YOKE_ALPHA_HEAP_SIZE");
}

int main(void) {
    install_fake("plugins/alpha.so");
    setenv("YOKE_PLUGIN_PATH", "plugins", 1);
    setenv("HOME", "/home/someone", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_take_their_standard_spelling),
        cmocka_unit_test(bad_options_say_what_was_expected),
        cmocka_unit_test(option_strings_hold_lists_and_quotes),
        cmocka_unit_test(each_switch_has_its_mode_bit),
        cmocka_unit_test(files_read_alike_however_they_are_saved),
        cmocka_unit_test(bad_files_name_the_line),
        cmocka_unit_test(paths_start_at_the_file_that_names_them),
        cmocka_unit_test(a_backslash_in_a_value_is_kept),
        cmocka_unit_test(paths_in_a_file_can_name_variables_and_add_folders),
        cmocka_unit_test(a_dollar_is_itself_in_a_file_that_does_not_ask_for_variables),
        cmocka_unit_test(a_variable_that_is_unset_or_mistyped_is_named),
        cmocka_unit_test(variables_set_keys_and_others_are_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
