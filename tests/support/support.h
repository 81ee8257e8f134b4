/* What the C tests share: cmocka, and assertions on yoke's statuses and messages. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

#define EXIT_SKIPPED 77

#define assert_ok(call) check_status(call, YOKE_OK, NULL, __FILE__, __LINE__)
/* The call fails with this status, and its message contains `part`. */
#define assert_fails(call, status, part) check_status(call, status, part, __FILE__, __LINE__)

static inline void check_status(yoke_status found, yoke_status expected, const char *part,
                                const char *file, int line) {
    if (found == expected && (!part || strstr(yoke_last_error(), part)))
        return;
    print_error("expected %s %s\nfound    %s %s\n", yoke_status_name(expected), part ? part : "",
                yoke_status_name(found), found ? yoke_last_error() : "");
    _fail(file, line);
    abort(); /* not reached; tells the static analyser so */
}

static inline yoke_context *open_context(const char *options) {
    yoke_context *context = NULL;
    assert_ok(yoke_context_open(options, &context));
    return context;
}

static inline yoke_stats stats_of(yoke_context *context) {
    yoke_stats stats = {.struct_size = sizeof stats};
    assert_ok(yoke_context_stats(context, &stats));
    return stats;
}

/* For main: exits as skipped, saying why, unless these options find a device. */
static inline void require_device(const char *options) {
    yoke_context *context = NULL;
    if (yoke_context_open(options, &context) == YOKE_ERROR_NO_DEVICE) {
        printf("skipped: %s\n", yoke_last_error());
        exit(EXIT_SKIPPED);
    }
    yoke_context_close(context);
}

#endif
