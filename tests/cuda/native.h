/* What tests of the driver-free code share: a host that keeps its last message, and checks. */
#ifndef TESTS_CUDA_NATIVE_H
#define TESTS_CUDA_NATIVE_H

#include <yoke/plugin.h> /* before cmocka, whose macro `fail` has the name of a field in it */

#include "compilers/cpp/names.h"
#include "support.h"

static char last_message[2048];

static inline yoke_status keep_message(yoke_status status, int64_t native, const char *message) {
    (void)native;
    (void)snprintf(last_message, sizeof last_message, "%s", message);
    return status;
}

static const yoke_host test_host = {.struct_size = sizeof test_host, .fail = keep_message};

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' is not in: %s", part, text);                                            \
    } while (0)

/* "y: float* = write float32 x1 (4)": all that the core checks an argument against. */
static inline const char *param_text(const signature *kernel, size_t index) {
    static char line[512];
    assert_true(index < kernel->param_count);
    const yoke_param *p = &kernel->params[index];
    const char *use = p->kind == YOKE_PARAM_WORD    ? "word"
                      : p->kind == YOKE_PARAM_VALUE ? "value"
                      : p->access == YOKE_READ      ? "read"
                                                    : "write";
    (void)snprintf(line, sizeof line, "%s: %s = %s %s%s x%u (%u)", p->name, p->type_name, use,
                   p->flags & YOKE_PARAM_SIGNLESS ? "signless " : "",
                   p->type == YOKE_UNKNOWN ? "any" : yoke_type_name(p->type), p->width, p->size);
    return line;
}

static inline const signature *kernel_called(const signature_list *list, const char *name) {
    for (size_t k = 0; k < list->count; k++)
        if (strcmp(list->items[k].name, name) == 0)
            return &list->items[k];
    fail_msg("no kernel is called %s", name);
    abort();
}

/* `expected` ends with NULL. */
static inline void check_params(const signature *kernel, const char *const *expected) {
    size_t count = 0;
    for (; expected[count]; count++)
        assert_string_equal(param_text(kernel, count), expected[count]);
    assert_int_equal(kernel->param_count, count);
}
#define assert_params(list, name, ...)                                                             \
    check_params(kernel_called(list, name), (const char *const[]){__VA_ARGS__, NULL})

#endif
