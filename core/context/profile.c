/* The profile's public calls. */
#include "observe/profile.h"
#include "base/abi.h"
#include "base/thread.h"
#include "queue/queue.h"
#include "queue/timing.h"

static yoke_status mark(yoke_queue *queue, const char *marker) {
    TRY(timing_make_room(queue));
    TRY(object_check(&queue->base));
    command_note note = {.kind = YOKE_RECORD_MARKER, .name = marker, .lane = queue->label};
    timing_end(queue, timing_begin(queue, &note), true);
    return YOKE_OK;
}

yoke_status yoke_queue_mark(yoke_queue *queue, const char *marker) {
    if (!marker)
        return error_null("name");
    TRY(queue_enter(queue, __func__));
    yoke_context *context = queue->base.context;
    object_hold(&queue->base);
    yoke_status status = context_has(context, OBSERVED) ? mark(queue, marker) : YOKE_OK;
    object_drop(&queue->base);
    return context_leave(context, status);
}

static yoke_status settle(yoke_context *context) {
    TRY(thread_check_live(context, "waiting for the profile"));
    TRY(queues_wait(context, NULL, true));
    return timing_settle(context, true);
}

yoke_status yoke_profile_count(yoke_context *context, size_t *kept, uint64_t *dropped) {
    TRY(context_enter(context, __func__));
    yoke_status status = settle(context);
    const profile *source = context->profile;
    if (status == YOKE_OK && kept)
        *kept = source ? (size_t)(source->next - profile_oldest(source)) : 0;
    if (status == YOKE_OK && dropped)
        *dropped = source ? profile_oldest(source) - source->cleared : 0;
    return context_leave(context, status);
}

static yoke_status find_record(yoke_context *context, size_t index, const record **found) {
    for (;;) {
        const profile *source = context->profile;
        uint64_t kept = source ? source->next - profile_oldest(source) : 0;
        if (index >= kept)
            return error_set(YOKE_ERROR_NOT_FOUND, "the profile has %zu records, so none at %zu%s",
                             (size_t)kept, index,
                             context_has(context, YOKE_MODE_PROFILE) ? "" : "; set profile=on");
        *found = profile_record(source, profile_oldest(source) + index);
        if (!(*found)->pending)
            return YOKE_OK;
        TRY(settle(context));
    }
}

static yoke_status get_record(yoke_context *context, size_t index, yoke_profile_record *theirs) {
    const record *found;
    TRY(find_record(context, index, &found));
    yoke_profile_record ours = {.kind = found->kind,
                                .name = found->name->text,
                                .lane = found->lane->text,
                                .bytes = found->bytes,
                                .queued = found->queued - context->opened_ns,
                                .submitted = found->submitted - context->opened_ns,
                                .started = found->started - context->opened_ns,
                                .ended = found->ended - context->opened_ns};
    return ABI_WRITE(yoke_profile_record, theirs, &ours);
}

yoke_status yoke_profile_get(yoke_context *context, size_t index, yoke_profile_record *out) {
    TRY(context_enter(context, __func__));
    return context_leave(context, get_record(context, index, out));
}

yoke_status yoke_profile_save(yoke_context *context, const char *path) {
    if (!path)
        return error_null("path");
    TRY(context_enter(context, __func__));
    yoke_status status = settle(context);
    return context_leave(context, status == YOKE_OK ? export_file(context, path) : status);
}

yoke_status yoke_profile_clear(yoke_context *context) {
    TRY(context_enter(context, __func__));
    timing_free(context);
    if (context->profile)
        profile_empty(context->profile);
    return context_leave(context, YOKE_OK);
}
