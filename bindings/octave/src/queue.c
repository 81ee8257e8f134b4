/* Queues, events and graphs. */
#include "binding.h"

#include <limits.h>

yoke_queue *queue_of(const mxArray *value) {
    return value ? handle_of(value, QUEUE) : NULL;
}

static int priority_of(const mxArray *value) {
    double priority = value ? real_of(value, "priority") : 0;
    if (!(priority >= INT_MIN && priority <= INT_MAX) || (int)priority != priority)
        refuse("priority must be a whole number, got %g", priority);
    return (int)priority;
}

static void run_create(const call *with) {
    static const char *const known[] = {"device", "priority", NULL};
    yoke_context *context = handle_of(with->in[0], CONTEXT);
    options given = options_of(with, 1, known);
    yoke_device *device = device_of(context, option(given, "device"));
    yoke_queue *queue = NULL;
    check(yoke_queue_create(context, device, priority_of(option(given, "priority")), &queue));
    with->out[0] = handle_add(QUEUE, queue, with->in[0]);
}

static void run_device(const call *with) {
    with->out[0] = describe_device(yoke_queue_device(queue_of(with->in[0])));
}

static void run_flush(const call *with) {
    check(yoke_queue_flush(queue_of(with->in[0])));
}

static void run_finish(const call *with) {
    check(yoke_queue_finish(queue_of(with->in[0])));
}

static void run_mark(const call *with) {
    check(yoke_queue_mark(queue_of(with->in[0]), text_of(with->in[1], "a marker's name")));
}

static void run_record(const call *with) {
    static const char *const known[] = {"timed", NULL};
    const mxArray *timed = option(options_of(with, 1, known), "timed");
    uint32_t flags = timed && whole_of(timed, "timed") ? YOKE_EVENT_TIMED : 0;
    yoke_event *event = NULL;
    check(yoke_queue_record(queue_of(with->in[0]), flags, &event));
    with->out[0] = handle_add(EVENT, event, with->in[0]);
}

static void run_wait(const call *with) {
    check(yoke_queue_wait(queue_of(with->in[0]), handle_of(with->in[1], EVENT)));
}

static void run_event_wait(const call *with) {
    double seconds = real_of(with->in[1], "a timeout"), ns = seconds * 1e9;
    if (!(seconds >= 0))
        refuse("a timeout is in seconds from 0 up, got %g", seconds);
    yoke_status status =
        yoke_event_wait(handle_of(with->in[0], EVENT), ns < 0x1p64 ? (uint64_t)ns : YOKE_FOREVER);
    check(status == YOKE_ERROR_TIMEOUT ? YOKE_OK : status);
    with->out[0] = mxCreateLogicalScalar(status == YOKE_OK);
}

static void run_event_elapsed(const call *with) {
    double seconds = 0;
    check(
        yoke_event_elapsed(handle_of(with->in[0], EVENT), handle_of(with->in[1], EVENT), &seconds));
    with->out[0] = mxCreateDoubleScalar(seconds);
}

static void run_record_begin(const call *with) {
    yoke_graph *graph = NULL;
    check(yoke_record_begin(handle_of(with->in[0], CONTEXT), &graph));
    with->out[0] = handle_add(GRAPH, graph, with->in[0]);
}

static void run_record_end(const call *with) {
    check(yoke_record_end(handle_of(with->in[0], GRAPH)));
}

static void run_replay(const call *with) {
    check(yoke_graph_replay(handle_of(with->in[0], GRAPH), whole_of(with->in[1], "times")));
}

static void run_set(const call *with) {
    static const char *const known[] = {"launch", NULL};
    const char *name = text_of(with->in[1], "a parameter's name");
    yoke_arg value = yoke_arg_named(name, value_arg(with->in[2], name));
    const mxArray *which = option(options_of(with, 3, known), "launch");
    if (which && whole_of(which, "launch") == 0)
        refuse("launches count from 1, got 0");
    size_t launch = which ? whole_of(which, "launch") - 1 : YOKE_ALL;
    check(yoke_graph_set(handle_of(with->in[0], GRAPH), launch, &value));
}

const command queue_commands[] = {{"queue_create", 1, run_create},
                                  {"queue_device", 1, run_device},
                                  {"queue_flush", 1, run_flush},
                                  {"queue_finish", 1, run_finish},
                                  {"queue_mark", 2, run_mark},
                                  {"queue_record", 1, run_record},
                                  {"queue_wait", 2, run_wait},
                                  {"event_wait", 2, run_event_wait},
                                  {"event_elapsed", 2, run_event_elapsed},
                                  {"record_begin", 1, run_record_begin},
                                  {"record_end", 1, run_record_end},
                                  {"graph_replay", 2, run_replay},
                                  {"graph_set", 3, run_set},
                                  {0}};
