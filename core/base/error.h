/* Errors. A function that fails returns a status, and leaves its message in the calling thread.
 * Setting one allocates nothing, so running out of memory can be reported too. */
#ifndef CORE_BASE_ERROR_H
#define CORE_BASE_ERROR_H

#include <yoke/yoke.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        yoke_status tried_ = (call);                                                               \
        if (tried_ != YOKE_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Sets the thread's error, and gives `status`. Macros, so that the static analyser sees the status
 * come back. error_wrap is for a message that explains the current failure further, as in
 * error_wrap(status, "x: %s", yoke_last_error()): it keeps the driver's code. */
#define error_set(status, ...) (error_format(__VA_ARGS__), (status))
#define error_wrap(status, ...) (error_reword(__VA_ARGS__), (status))
#define error_host_memory() error_set(YOKE_ERROR_HOST_MEMORY, "out of host memory")
#define error_null(name) error_set(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, name)

__attribute__((format(printf, 1, 2))) void error_format(const char *format, ...);
__attribute__((format(printf, 1, 2))) void error_reword(const char *format, ...);

/* Leaves a warning for yoke_take_warning. */
__attribute__((format(printf, 1, 2))) void warning_format(const char *format, ...);

/* The `fail` service of plugins. */
yoke_status error_from_plugin(yoke_status status, int64_t native, const char *message);

/* The first failure of a call that goes on after it, to clean up or on another thread. */
typedef struct saved_error {
    yoke_status status;
    int64_t native;
    uint64_t id; /* of a failure of queued work: the same in every copy of it; else 0 */
    char message[1024];
} saved_error;

/* Takes the thread's error, if `status` is a failure and `saved` holds none yet. */
void error_save(saved_error *saved, yoke_status status);
/* Makes it the thread's error again, and returns its status. */
static inline yoke_status error_restore(const saved_error *saved) {
    return saved->status ? error_from_plugin(saved->status, saved->native, saved->message)
                         : YOKE_OK;
}

#endif
