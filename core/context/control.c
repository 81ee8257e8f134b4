/* Public calls on an open context as a whole: its mode, its counters, finishing and trimming. */
#include "base/abi.h"
#include "base/thread.h"
#include "memory/heap.h"
#include "program/kernel.h"
#include "queue/queue.h"

const char *yoke_version(void) {
    return PACKAGE_VERSION;
}

yoke_mode yoke_context_mode(const yoke_context *context) {
    return context ? context->mode : 0;
}

yoke_status yoke_context_set_mode(yoke_context *context, yoke_mode mode) {
    const yoke_mode fixed = YOKE_MODE_GPU | YOKE_MODE_CPU | YOKE_MODE_REQUIRE_FP64;
    const yoke_mode known = 2 * YOKE_MODE_TUNE - 1;
    if (mode & ~known)
        return error_set(YOKE_ERROR_ARGUMENT, "the mode has unknown bits: %#llx",
                         (unsigned long long)(mode & ~known));
    TRY(context_enter(context, __func__));
    /* Without minimize_copies, wrapped memory is read unmapped: it must be current from now on. */
    yoke_status status = YOKE_OK;
    if (context->mode & ~mode & YOKE_MODE_MINIMIZE_COPIES) {
        status = layer_before_any_write(context);
        if (!status)
            status = memory_sync_wraps(context);
    }
    if (!status)
        context->mode = (context->mode & fixed) | (mode & ~fixed);
    return context_leave(context, status);
}

yoke_status yoke_context_set_interrupt(yoke_context *context, int (*check)(void *user),
                                       void *user) {
    TRY(context_enter(context, __func__));
    context->interrupt = check;
    context->interrupt_user = user;
    return context_leave(context, YOKE_OK);
}

yoke_status yoke_context_stats(yoke_context *context, yoke_stats *stats) {
    TRY(context_enter(context, __func__));
    return context_leave(context, ABI_WRITE(yoke_stats, stats, &context->stats));
}

static yoke_status finish_context(yoke_context *context) {
    TRY(thread_check_live(context, "waiting"));
    TRY(queues_finish(context, true));
    memory_drop_orphans(context);
    builds_unload_unused(context);
    return queues_report(context, false);
}

yoke_status yoke_context_finish(yoke_context *context) {
    TRY(context_enter(context, __func__));
    return context_leave(context, finish_context(context));
}

yoke_status yoke_context_trim(yoke_context *context) {
    TRY(context_enter(context, __func__));
    builds_unload_unused(context);
    heap_trim(context->memory->host_heap);
    for (list *link = context->devices.next; link != &context->devices; link = link->next)
        heap_trim(LIST_ITEM(link, yoke_device, link)->heap);
    return context_leave(context, YOKE_OK);
}
