#include "queue/timing.h"
#include "observe/format.h"
#include "queue/queue.h"

#include <stdlib.h>

/* Per queue. Asking the driver costs a call, so it waits until a few commands are pending. */
#define POLL_FROM 32
#define MAX_PENDING 1024

struct timing {
    struct timing *next;
    fence *before, *after; /* NULL where the host's clock must do; a marker has no `after` */
    uint64_t number;
    record record;
    brief name;
};

/* A queue's pending commands, oldest first; never empty. Their fences hold the queue. */
typedef struct track {
    struct track *next;
    yoke_queue *queue;
    timing *oldest, *newest;
    size_t count;
} track;

typedef struct device_clock {
    struct device_clock *next;
    const yoke_device *device;
    uint64_t offset; /* the host's time less the device's, modulo 2^64 */
} device_clock;

typedef struct timer {
    track *tracks;
    device_clock *clocks;
    uint64_t next; /* no command being timed has this record number, or a higher one */
} timer;

static fence *last_fence(const timing *command) {
    return command->after ? command->after : command->before;
}

static void free_timing(timing *command) {
    if (command->before)
        fence_drop(command->before);
    if (command->after)
        fence_drop(command->after);
    free(command);
}

static bool is_before(uint64_t a, uint64_t b) {
    return (int64_t)(a - b) < 0;
}

/* A command starts after it was submitted and has ended by now, which bounds the offset from both
 * sides. The lower bound is close whenever the queue was idle, so the estimate starts there, unless
 * the device's clock may be the host's own. It moves when a bound says so, which follows drift. */
static uint64_t clock_offset(timer *self, const yoke_device *device, uint64_t least,
                             uint64_t most) {
    device_clock *clock = self->clocks;
    while (clock && clock->device != device)
        clock = clock->next;
    if (!clock) {
        clock = malloc(sizeof *clock);
        if (!clock)
            return least;
        *clock = (device_clock){self->clocks, device, is_before(most, 0) ? least : 0};
        self->clocks = clock;
    }
    if (is_before(most, clock->offset))
        clock->offset = most;
    if (is_before(clock->offset, least))
        clock->offset = least;
    return clock->offset;
}

static bool read_time(const fence *passed, uint64_t *ns) {
    const yoke_device *device = passed->queue->device;
    return !device->lost.status &&
           device->ops->fence_time(device->native, passed->native, ns) == YOKE_OK;
}

/* A command whose times the device cannot tell keeps those of its submission. */
static void complete(timer *self, timing *command) {
    record *done = &command->record;
    uint64_t started, ended;
    if (read_time(command->before, &started) && read_time(last_fence(command), &ended)) {
        if (is_before(ended, started))
            ended = started;
        uint64_t offset = clock_offset(self, command->before->queue->device,
                                       done->submitted - started, clock_ns() - ended);
        done->started = started + offset;
        done->ended = ended + offset;
    }
    observe_times(command->before->queue->base.context, command->number, done);
}

/* Drops the commands whose fences have passed, or `all`, and then the empty tracks. */
static void sweep(timer *self, bool all) {
    for (track **link = &self->tracks; *link;) {
        track *each = *link;
        while (each->oldest && (all || last_fence(each->oldest)->passed)) {
            timing *command = each->oldest;
            each->oldest = command->next;
            each->count--;
            if (!all)
                complete(self, command);
            free_timing(command);
        }
        if (each->oldest) {
            link = &each->next;
        } else {
            *link = each->next;
            free(each);
        }
    }
}

void timing_free(yoke_context *context) {
    timer *self = context->timer;
    if (!self)
        return;
    sweep(self, true);
    while (self->clocks) {
        device_clock *clock = self->clocks;
        self->clocks = clock->next;
        free(clock);
    }
    free(self);
    context->timer = NULL;
}

/* The timer is looked up anew after each wait, as another thread may clear the profile. */
yoke_status timing_settle(yoke_context *context, bool interruptible) {
    for (uint64_t limit = context->timer ? context->timer->next : 0; context->timer;) {
        sweep(context->timer, false);
        const track *each = context->timer->tracks;
        while (each && each->oldest->number >= limit)
            each = each->next;
        if (!each)
            break;
        const timing *awaited = each->newest->number < limit ? each->newest : each->oldest;
        TRY(fence_wait(last_fence(awaited), YOKE_FOREVER, interruptible));
    }
    return YOKE_OK;
}

static track *find_track(const timer *self, const yoke_queue *queue) {
    track *own = self->tracks;
    while (own && own->queue != queue)
        own = own->next;
    return own;
}

yoke_status timing_make_room(const yoke_queue *queue) {
    const yoke_context *context = queue->base.context;
    while (context->timer) {
        sweep(context->timer, false);
        const track *own = find_track(context->timer, queue);
        if (!own || own->count < MAX_PENDING)
            break;
        TRY(fence_wait(last_fence(own->oldest), YOKE_FOREVER, true));
    }
    return YOKE_OK;
}

static void poll_track(const track *own) {
    if (own->count < POLL_FROM)
        return;
    for (const timing *each = own->oldest; each; each = each->next)
        if (fence_wait(last_fence(each), 0, false) != YOKE_OK)
            break;
}

static track *track_for(timer *self, yoke_queue *queue) {
    track *own = find_track(self, queue);
    if (own)
        return own;
    own = malloc(sizeof *own);
    if (!own)
        return NULL;
    *own = (track){.next = self->tracks, .queue = queue};
    self->tracks = own;
    return own;
}

static fence *timed_fence(yoke_queue *queue) {
    fence *made;
    bool timed = queue->device->ops->fence_time && !fence_create(queue, YOKE_FENCE_TIMED, &made);
    return timed ? made : NULL;
}

/* A kernel or a marker goes by its own name, and a fill or a copy by that of what it writes. */
static const char *subject(const command_note *note, uint64_t *bytes) {
    for (size_t i = 0; note->kind != YOKE_RECORD_KERNEL && i < note->data_count; i++) {
        if (note->data[i].access & YOKE_WRITE) {
            *bytes = data_bytes(&note->data[i]);
            return note->data[i].name;
        }
    }
    return note->name;
}

timing *timing_begin(yoke_queue *queue, const command_note *note) {
    yoke_context *context = queue->base.context;
    observe_command(context, note);
    if (!context_has(context, YOKE_MODE_PROFILE))
        return NULL;
    if (!context->timer)
        context->timer = calloc(1, sizeof *context->timer);
    timing *command = calloc(1, sizeof *command);
    if (!command)
        return NULL;
    record *made = &command->record;
    command->name = format_name(subject(note, &made->bytes));
    made->kind = (uint8_t)note->kind;
    made->started = made->submitted = clock_ns();
    made->queued = note->queued_ns ? note->queued_ns : made->submitted;
    command->before = timed_fence(queue);
    return command;
}

/* True if the command's track has taken it. */
static bool add_command(timer *self, yoke_queue *queue, timing *command) {
    bool marker = command->record.kind == YOKE_RECORD_MARKER;
    command->record.ended = marker ? command->record.started : clock_ns();
    if (command->before && !marker)
        command->after = timed_fence(queue);
    track *own = command->after || (command->before && marker) ? track_for(self, queue) : NULL;
    command->record.pending = own;
    if (!observe_record(queue->base.context, &command->record, command->name.text, queue->label,
                        &command->number) ||
        !own)
        return false;
    self->next = command->number + 1;
    *(own->oldest ? &own->newest->next : &own->oldest) = command;
    own->newest = command;
    own->count++;
    poll_track(own);
    return true;
}

void timing_end(yoke_queue *queue, timing *command, bool queued) {
    if (!command)
        return;
    timer *self = queued ? queue->base.context->timer : NULL;
    if (!self || !add_command(self, queue, command))
        free_timing(command);
    if (self)
        sweep(self, false);
}
