#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One call can make any number of lines: a long replay, say. */
#define MAX_PENDING_BYTES ((size_t)32 << 20)

typedef struct sink {
    void (*write)(const char *line, void *user);
    void *user;
} sink;

_Thread_local bool log_pending;
static _Thread_local text pending; /* a sink, its lines and a NUL; and so on */
static _Thread_local size_t dropped;
static _Thread_local bool delivering;

/* Leaves no final newline, and nothing that a terminal would take as a command. */
static void tidy(text *lines) {
    size_t kept = 0;
    for (size_t i = 0; i < lines->size; i++) {
        char c = lines->data[i];
        if (c == '\r' && lines->data[i + 1] == '\n')
            continue;
        bool control = ((unsigned char)c < ' ' && c != '\n' && c != '\t') || c == 0x7f;
        lines->data[kept++] = (char)(control ? '?' : c);
    }
    lines->size = kept - (kept > 0 && lines->data[kept - 1] == '\n');
    lines->data[lines->size] = '\0';
}

static void hold(sink to, const text *lines) {
    if (pending.size > MAX_PENDING_BYTES) {
        dropped++;
        return;
    }
    size_t before = pending.size;
    text_append(&pending, &to, sizeof to);
    text_append(&pending, lines->data, lines->size + 1);
    if (pending.failed)
        pending.size = before;
    log_pending = true;
}

void log_text(yoke_context *context, text *lines) {
    ASSERT_LOCKED(context);
    /* What a callback's own calls log would come back to it without end. */
    if (lines->data && !lines->failed && !delivering) {
        tidy(lines);
        if (context->log_write) {
            hold((sink){context->log_write, context->log_user}, lines);
        } else {
            lines->data[lines->size] = '\n';
            (void)fwrite(lines->data, 1, lines->size + 1, stderr);
        }
    }
    text_free(lines);
}

void log_format(yoke_context *context, const char *format, ...) {
    text lines = {0};
    va_list values;
    va_start(values, format);
    text_add_list(&lines, format, values);
    va_end(values);
    log_text(context, &lines);
}

static void deliver(text *held) {
    sink to = {0};
    for (size_t at = 0; at < held->size;) {
        memcpy(&to, held->data + at, sizeof to);
        char *lines = held->data + at + sizeof to;
        at += sizeof to + strlen(lines) + 1;
        while (lines)
            to.write(strsep(&lines, "\n"), to.user);
    }
    if (dropped && to.write) {
        char line[96];
        (void)snprintf(line, sizeof line, "yoke: %zu more lines of this call were dropped",
                       dropped);
        to.write(line, to.user);
    }
}

void log_deliver(void) {
    text held = pending;
    pending = (text){0};
    log_pending = false;
    char *message = strdup(yoke_last_error());
    int64_t native = yoke_last_native_error();
    if (message) {
        delivering = true;
        deliver(&held);
        delivering = false;
        (void)error_from_plugin(YOKE_OK, native, message);
    }
    dropped = 0;
    free(message);
    text_free(&held);
}

yoke_status yoke_context_set_log(yoke_context *context, void (*write)(const char *line, void *user),
                                 void *user) {
    TRY(context_enter(context, __func__));
    context->log_write = write;
    context->log_user = user;
    return context_leave(context, YOKE_OK);
}
