#include "run/native.h"
#include "base/thread.h"
#include "run/command.h"

#include <inttypes.h>

yoke_status native_locate(yoke_device *device, const yoke_param *param, const void *pointer,
                          yoke_plugin_arg *arg) {
    if (!device->ops->memory_locate || !device->ops->queue_order)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "got device memory, which %s does not take by its address", device->label);
    if (!arg->length)
        return YOKE_OK;
    yoke_status status =
        device_note(device, device->ops->memory_locate(device->native, pointer, arg->length,
                                                       &arg->memory, &arg->offset));
    if (status)
        return error_wrap(status, "but %s", yoke_last_error());
    uint64_t rule = device->info.offset_alignment;
    uint64_t alignment = param->alignment > rule ? param->alignment : rule;
    if (alignment > 1 && (uintptr_t)pointer % alignment)
        return error_set(YOKE_ERROR_UNSUPPORTED,
                         "at a multiple of %" PRIu64
                         " bytes, got the address %p; wrap it as a buffer",
                         alignment, pointer);
    return YOKE_OK;
}

yoke_status native_submit(command *launch) {
    yoke_queue *queue = launch->queue;
    TRY(thread_check_live(queue->base.context, "another library's memory as an argument"));
    if (queue->borrowed)
        return command_submit(launch);
    TRY(queue_order_with_default_stream(queue, YOKE_ORDER_QUEUE_WAITS));
    TRY(command_submit(launch));
    return queue_wait_and_report(queue);
}
