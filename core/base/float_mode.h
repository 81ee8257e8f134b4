/* Runs yoke's calls in the default floating-point mode.
 *
 * A program may have traps on, round another way or flush denormals. Drivers are not written for
 * that, and the threads that they start inherit the mode: lavapipe dies of SIGFPE. So a call that
 * finds another mode sets the default one, and puts the program's back when it returns. */
#ifndef CORE_BASE_FLOAT_MODE_H
#define CORE_BASE_FLOAT_MODE_H

#include <fenv.h>
#include <stdbool.h>

/* Every launch asks, so on x86-64 it reads the register itself. feenableexcept and fesetround
 * change the x87 unit and this one together. */
static inline bool float_mode_is_default(void) {
#ifdef __x86_64__
    enum { STATUS_FLAGS = 0x3F, DEFAULT_CONTROL = 0x1F80 };
    return (__builtin_ia32_stmxcsr() & ~(unsigned)STATUS_FLAGS) == DEFAULT_CONTROL;
#else
    return fegetexcept() <= 0 && fegetround() == FE_TONEAREST;
#endif
}

/* Sets the default mode, and remembers the thread's own. Returns whether that was another. */
bool float_mode_set_default(void);
/* Puts back the mode that the thread remembers. Returns whether there was one. */
bool float_mode_restore(void);

#endif
