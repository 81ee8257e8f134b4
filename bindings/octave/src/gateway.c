/* The MEX function itself: commands, errors, the log and interrupts. */
#include "binding.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

/* Positive once Ctrl-C was pressed. The MEX interface has no way to ask. */
extern volatile sig_atomic_t octave_interrupt_state;

static _Thread_local bool may_interrupt;

/* yoke also logs from threads of its own, which must not call Octave: lines wait here until a
 * command ends. */
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *log_stream;
static char *log_text;
static size_t log_size;

static void keep_line(const char *line, void *user) {
    (void)user;
    pthread_mutex_lock(&log_lock);
    if (!log_stream)
        log_stream = open_memstream(&log_text, &log_size);
    (void)fprintf(log_stream ? log_stream : stderr, "%s\n", line);
    pthread_mutex_unlock(&log_lock);
}

/* NULL if there are none. */
static char *take_lines(void) {
    pthread_mutex_lock(&log_lock);
    if (log_stream)
        (void)fclose(log_stream);
    char *lines = log_text;
    log_stream = NULL;
    log_text = NULL;
    pthread_mutex_unlock(&log_lock);
    return lines;
}

static void show_lines(void) {
    char *lines = take_lines();
    if (!lines)
        return;
    mxArray *args[] = {mxCreateDoubleScalar(2), mxCreateString(lines)};
    free(lines);
    mexCallMATLAB(0, NULL, COUNT_OF(args), args, "fputs");
}

static int is_interrupted(void *user) {
    (void)user;
    return may_interrupt && octave_interrupt_state > 0;
}

void defer_interrupts(void) {
    may_interrupt = false;
}

static void restore_interrupts(const bool *before) {
    may_interrupt = *before;
}

yoke_status attach_context(yoke_context *context) {
    yoke_status status = yoke_context_set_log(context, keep_line, NULL);
    return status == YOKE_OK ? yoke_context_set_interrupt(context, is_interrupted, NULL) : status;
}

static const char *identifier_of(yoke_status status) {
    switch (status) {
    case YOKE_ERROR_CONFIG:
        return "yoke:config";
    case YOKE_ERROR_BUILD:
        return "yoke:build";
    case YOKE_ERROR_ARGUMENT:
    case YOKE_ERROR_NOT_FOUND:
    case YOKE_ERROR_TYPE:
    case YOKE_ERROR_INDEX:
    case YOKE_ERROR_RANGE:
        return "yoke:argument";
    case YOKE_ERROR_DEVICE_MEMORY:
    case YOKE_ERROR_HOST_MEMORY:
        return "yoke:memory";
    case YOKE_ERROR_RELEASED:
        return "yoke:released";
    case YOKE_ERROR_STATE:
    case YOKE_ERROR_FORKED:
        return "yoke:state";
    case YOKE_ERROR_UNSUPPORTED:
        return "yoke:unsupported";
    case YOKE_ERROR_IO:
        return "yoke:io";
    case YOKE_ERROR_INTERRUPTED:
        return "yoke:interrupted";
    default:
        return "yoke:device";
    }
}

/* Calls `error` or `warning`. mexErrMsgIdAndTxt would start each message with "__yoke__: ". */
static void report(const char *function, const char *identifier, const char *message) {
    mxArray *args[] = {mxCreateString(identifier), mxCreateString("%s"), mxCreateString(message)};
    show_lines();
    mexCallMATLAB(0, NULL, COUNT_OF(args), args, function);
}

void raise_error(yoke_status status, const char *message) {
    report("error", identifier_of(status), message);
    mexErrMsgIdAndTxt(identifier_of(status), "%s", message);
    __builtin_unreachable();
}

void refuse(const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, sizeof message, format, values);
    va_end(values);
    raise_error(YOKE_ERROR_ARGUMENT, message);
}

static void at_exit(void) {
    defer_interrupts();
    handles_free();
    char *lines = take_lines();
    if (lines)
        (void)fputs(lines, stderr);
    free(lines);
}

static const command *find_command(const mxArray *named) {
    static const command *const tables[] = {
        launch_commands,   handle_commands,    elementwise_commands, array_commands,
        indexing_commands, reduction_commands, buffer_commands,      context_commands,
        program_commands,  queue_commands};
    char name[32];
    if (!named || !mxIsChar(named) || mxGetString(named, name, sizeof name) != 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const command *entry = tables[i]; entry->name; entry++)
            if (strcmp(entry->name, name) == 0)
                return entry;
    return NULL;
}

__attribute__((visibility("default"))) void mexFunction(int nlhs, mxArray *plhs[], int nrhs,
                                                        const mxArray *prhs[]) {
    /* `clear all` must not unload the code that objects and yoke's threads still call. */
    static bool is_locked;
    if (!is_locked) {
        check_octave_version();
        mexLock();
        mexAtExit(at_exit);
        is_locked = true;
    }
    /* Both are undone however this call ends. Freeing an object can call here from within a call.
     */
    __attribute__((cleanup(temporaries_close), unused)) struct held *outer = temporaries;
    __attribute__((cleanup(restore_interrupts), unused)) bool outer_may_interrupt = may_interrupt;
    may_interrupt = true;
    const command *found = find_command(nrhs ? prhs[0] : NULL);
    if (!found || (size_t)nrhs - 1 < found->least)
        refuse("yoke's objects are made by a context's methods: see `help yoke.context`");
    found->run(&(call){prhs + 1, (size_t)nrhs - 1, plhs, (size_t)nlhs});
    show_lines();
    const char *warning = yoke_take_warning();
    if (warning)
        report("warning", "yoke:warning", warning);
}
