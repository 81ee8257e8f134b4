/* The library's printed output: traces, reports and what the `show_` settings ask for.
 *
 * Lines for stderr are written at once, so that the last one before a hang or a crash is there to
 * see. Lines for the program's callback (yoke_context_set_log) are kept until the thread holds no
 * lock, since the callback may call yoke. */
#ifndef CORE_BASE_LOG_H
#define CORE_BASE_LOG_H

#include "base/context.h"
#include "common/text.h"

/* Both add one or more lines, with the context locked. log_text frees `lines`. */
__attribute__((format(printf, 2, 3))) void log_format(yoke_context *context, const char *format,
                                                      ...);
void log_text(yoke_context *context, text *lines);

/* Whether the calling thread has lines for a callback. */
extern _Thread_local bool log_pending;
/* Delivers them, with no lock held. It keeps the thread's last error. */
void log_deliver(void);

#endif
