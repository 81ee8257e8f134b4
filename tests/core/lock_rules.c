/* With --enable-lock-checks, breaking a rule of the context's lock ends the process. */
#ifndef YOKE_CHECK_LOCKS
#define YOKE_CHECK_LOCKS 1
#endif
#include "base/context.h"
#include "support.h"

#include <setjmp.h>

static jmp_buf broken;
static const char *broken_rule;
static yoke_context context;

/* In place of the library's, which aborts. */
void context_break_contract(const char *function, const char *rule) {
    (void)function;
    broken_rule = rule;
    longjmp(broken, 1);
}

uint64_t thread_id(void) {
    return 1;
}

/* The rule that the step breaks, or "". */
static const char *rule_broken_by(void (*step)(yoke_context *)) {
    broken_rule = "";
    if (!setjmp(broken))
        step(&context);
    return broken_rule;
}

static void each_broken_rule_is_named(void **state) {
    (void)state;
    pthread_mutex_init(&context.lock, NULL);
    pthread_cond_init(&context.changed, NULL);
    assert_string_equal(rule_broken_by(context_notify), "the context must be locked");
    assert_string_equal(rule_broken_by(context_unlock), "the context must be locked");
    assert_string_equal(rule_broken_by(context_lock), "");
    assert_string_equal(rule_broken_by(context_lock), "the context must be unlocked");
    FORBID_UNLOCKING(&context);
    assert_string_equal(rule_broken_by(context_unlock), "the context must stay locked here");
    assert_string_equal(rule_broken_by(context_await), "the context must stay locked here");
    ALLOW_UNLOCKING(&context);
    assert_string_equal(rule_broken_by(context_unlock), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_broken_rule_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
