#include "base/float_mode.h"

static _Thread_local fenv_t own_mode;
static _Thread_local bool replaced;

bool float_mode_set_default(void) {
    if (float_mode_is_default())
        return false;
    (void)fegetenv(&own_mode);
    (void)fesetenv(FE_DFL_ENV);
    replaced = true;
    return true;
}

bool float_mode_restore(void) {
    if (!replaced)
        return false;
    (void)fesetenv(&own_mode);
    replaced = false;
    return true;
}
