/* yoke-conform: checks a backend against the contract of plugin.h. */
#include "cases.h"

#include "tools/tool.h"
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>

#define NAME "yoke-conform"

enum { EXIT_TROUBLE = EXIT_USAGE, EXIT_NO_DEVICE = 77, MAX_TIMEOUT = 86400 };

static const char usage[] =
    "Usage: yoke-conform [OPTION]... BACKEND|PLUGIN.so\n"
    "Checks a backend against the contract of yoke's plugin interface.\n"
    "\n"
    "  --device WHICH     the device to check: an index, gpu, cpu or part of a name\n"
    "  --case PATTERN     only the cases that match, such as 'memory/*'\n"
    "  --kernels L=FILE   the test kernels in the plugin's own language L; see the man page\n"
    "  --timeout SECONDS  the time limit of each case (default 60)\n"
    "  --help             show this text\n"
    "  --version          show the version\n"
    "\n"
    "The plugin's keys have their configured values. The exit status is 0 if no case\n"
    "failed, 1 if one did, 2 if the check could not be made, and 77 with no device.\n";

static const char *pattern = "*";
static uint64_t timeout = 60;
static size_t totals[RESULTS];
static bool kernels_ran;

static void perform(const void *argument) {
    const conform_case *self = argument;
    if (self->needs == NEEDS_NOTHING) {
        self->run();
        return;
    }
    rig_open();
    if (self->needs != NEEDS_DEVICE)
        kernels_load(self->needs == NEEDS_HOST_FUNCTIONS ? &languages[0] : case_language);
    self->run();
    rig_finish(rig.queue);
    kernels_unload();
    rig_close();
}

static result run_case(const conform_case *self, const char *name) {
    static const char *const words[RESULTS] = {[PASSED] = "passed",
                                               [UNSUPPORTED] = "unsupported",
                                               [FAILED] = "FAILED",
                                               [NO_DEVICE] = "no device"};
    verdict found = run_isolated(perform, self, (unsigned)timeout);
    printf("%-12s %s%s%s\n", words[found.result], name, *found.reason ? ": " : "", found.reason);
    totals[found.result]++;
    kernels_ran |= self->needs >= NEEDS_KERNELS && found.result == PASSED;
    return found.result;
}

static size_t run_matching(const conform_case *cases) {
    size_t count = 0;
    for (; cases->name; cases++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%s%s%s", case_language ? case_language->name : "",
                       case_language ? "/" : "", cases->name);
        if (fnmatch(pattern, name, 0) == 0) {
            run_case(cases, name);
            count++;
        }
    }
    return count;
}

/* Returns how many cases matched. */
static size_t run_the_rest(void) {
    size_t count = 0;
    for (const conform_case *each = first_cases; each->name; each++)
        count += fnmatch(pattern, each->name, 0) == 0;
    for (size_t i = 0; i < LANGUAGE_COUNT; i++) {
        case_language = &languages[i];
        if (case_language->name && words_have(rig.plugin->languages, case_language->name))
            count += run_matching(kernel_cases);
    }
    case_language = NULL;
    count += run_matching(memory_cases);
    count += run_matching(queue_cases);
    count += run_matching(optional_cases);
    return count + run_matching(transfer_cases);
}

static void name_untested_languages(void) {
    for (size_t i = 0; i < words_count(rig.plugin->languages); i++) {
        const char *name = rig.plugin->languages[i];
        bool has_kernels = false;
        for (size_t known = 0; known < LANGUAGE_COUNT; known++)
            has_kernels |= languages[known].name && strcmp(languages[known].name, name) == 0;
        if (!has_kernels)
            printf("%-12s %s/*: there are no test kernels in it; give --kernels %s=FILE\n",
                   "not checked", name, name);
    }
}

static int run_all(void) {
    const char *own = languages[LANGUAGE_COUNT - 1].name;
    if (own && !words_have(rig.plugin->languages, own)) {
        tool_complain("--kernels: %s declares no language '%s'", rig.plugin->name, own);
        return EXIT_TROUBLE;
    }
    rig.device_index = shared_memory(sizeof *rig.device_index);
    kernels_init();
    result last = PASSED;
    for (const conform_case *each = first_cases; each->name && last == PASSED; each++)
        last = run_case(each, each->name);
    if (last == NO_DEVICE)
        return EXIT_NO_DEVICE;
    if (last == PASSED && run_the_rest() == 0) {
        tool_complain("no case matches '%s'", pattern);
        return EXIT_TROUBLE;
    }
    bool is_whole_run = strcmp(pattern, "*") == 0;
    if (is_whole_run)
        name_untested_languages();
    if (is_whole_run && !kernels_ran && !totals[FAILED]) {
        printf("%s: NOT CHECKED, since no kernel ran\n", rig.plugin->name);
        return EXIT_TROUBLE;
    }
    printf("%s: %zu passed, %zu unsupported, %zu failed\n", rig.plugin->name, totals[PASSED],
           totals[UNSUPPORTED], totals[FAILED]);
    return totals[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool parse_option(int option, char *value) {
    const char *problem;
    switch (option) {
    case 'd':
        rig.device_choice = value;
        return true;
    case 'c':
        pattern = value;
        return true;
    case 'k':
        problem = languages_add_file(value);
        return !problem || tool_fail("--kernels %s: %s", value, problem);
    case 't':
        return (text_number(value, &timeout) && timeout >= 1 && timeout <= MAX_TIMEOUT) ||
               tool_fail("--timeout: expected 1 to %d seconds, found '%s'", MAX_TIMEOUT, value);
    default:
        return false;
    }
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"case", required_argument, NULL, 'c'},
                                            {"timeout", required_argument, NULL, 't'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {"kernels", required_argument, NULL, 'k'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h')
            return tool_finish(fputs(usage, stdout) >= 0);
        if (option == 'v')
            return tool_print_version(NAME);
        if (!parse_option(option, optarg))
            return tool_refer_to_help(NAME);
    }
    if (argc - optind != 1) {
        tool_complain("expected one backend's name or one plugin's path");
        return tool_refer_to_help(NAME);
    }
    rig.plugin = host_load(argv[optind]);
    int status = rig.plugin ? run_all() : EXIT_TROUBLE;
    host_unload();
    return status;
}
