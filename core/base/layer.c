#include "base/layer.h"
#include "base/context.h"

static yoke_status tell(yoke_context *context, yoke_status (*hook)(layer *)) {
    context_unlock(context);
    yoke_status status = hook(context->layer);
    context_lock(context);
    return status;
}

yoke_status layer_before_any_write(yoke_context *context) {
    return context->layer ? tell(context, context->layer->hooks->before_any_write) : YOKE_OK;
}

yoke_status layer_before_recording_ends(yoke_context *context) {
    return context->layer ? tell(context, context->layer->hooks->before_recording_ends) : YOKE_OK;
}

void layer_close(yoke_context *context) {
    if (!context->layer)
        return;
    context_unlock(context);
    context->layer->hooks->close(context->layer);
    context_lock(context);
}
