#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MESSAGE_BYTES 8192

static _Thread_local char last_message[MESSAGE_BYTES];
static _Thread_local int64_t last_native;
static _Thread_local char last_warning[512];
static _Thread_local bool has_warning;

/* The values may point into the current message. */
__attribute__((format(printf, 1, 0))) static void set_message(const char *format, va_list values) {
    char message[MESSAGE_BYTES];
    if (vsnprintf(message, sizeof message, format, values) >= MESSAGE_BYTES)
        memcpy(message + MESSAGE_BYTES - sizeof "...", "...", sizeof "...");
    memcpy(last_message, message, strlen(message) + 1);
}

void error_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_message(format, values);
    va_end(values);
    last_native = 0;
}

void error_reword(const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_message(format, values);
    va_end(values);
}

yoke_status error_from_plugin(yoke_status status, int64_t native, const char *message) {
    error_format("%s", message ? message : yoke_status_name(status));
    last_native = native;
    return status;
}

void error_save(saved_error *saved, yoke_status status) {
    if (status == YOKE_OK || saved->status != YOKE_OK)
        return;
    saved->status = status;
    saved->native = last_native;
    (void)snprintf(saved->message, sizeof saved->message, "%.*s", (int)sizeof saved->message - 1,
                   last_message);
}

void warning_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(last_warning, sizeof last_warning, format, values);
    va_end(values);
    has_warning = true;
}

const char *yoke_take_warning(void) {
    const char *warning = has_warning ? last_warning : NULL;
    has_warning = false;
    return warning;
}

const char *yoke_last_error(void) {
    return last_message;
}

int64_t yoke_last_native_error(void) {
    return last_native;
}

const char *yoke_status_name(yoke_status status) {
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(YOKE_OK),
        NAME(YOKE_ERROR_CONFIG),
        NAME(YOKE_ERROR_BUILD),
        NAME(YOKE_ERROR_ARGUMENT),
        NAME(YOKE_ERROR_DEVICE),
        NAME(YOKE_ERROR_NO_DEVICE),
        NAME(YOKE_ERROR_DEVICE_LOST),
        NAME(YOKE_ERROR_DEVICE_MEMORY),
        NAME(YOKE_ERROR_HOST_MEMORY),
        NAME(YOKE_ERROR_DATA_LOST),
        NAME(YOKE_ERROR_RELEASED),
        NAME(YOKE_ERROR_STATE),
        NAME(YOKE_ERROR_UNSUPPORTED),
        NAME(YOKE_ERROR_NOT_FOUND),
        NAME(YOKE_ERROR_IO),
        NAME(YOKE_ERROR_TIMEOUT),
        NAME(YOKE_ERROR_INTERRUPTED),
        NAME(YOKE_ERROR_FORKED),
        NAME(YOKE_ERROR_TYPE),
        NAME(YOKE_ERROR_INDEX),
        NAME(YOKE_ERROR_RANGE),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}
