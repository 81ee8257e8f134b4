#include "run/matmul.h"
#include "memory/buffer.h"
#include "queue/relay.h"
#include "run/command.h"

enum { MATRICES = 3 };

yoke_status matmul_submit(yoke_queue *queue, const yoke_matmul_extension *library,
                          const yoke_plugin_matmul *work, yoke_buffer *const *buffers) {
    static const char *const names[MATRICES] = {"a", "b", "c"};
    library_product product = {library, *work};
    operand operands[MATRICES];
    yoke_plugin_arg args[MATRICES + 1];
    for (uint32_t i = 0; i < MATRICES; i++) {
        yoke_access access = i == MATRICES - 1 ? YOKE_WRITE : YOKE_READ;
        operands[i] = (operand){.storage = buffers[i]->storage,
                                .span = buffers[i]->span,
                                .alignment = yoke_type_size(work->type),
                                .name = names[i],
                                .access = access,
                                .slot = i};
        args[i] = (yoke_plugin_arg){.kind = YOKE_PARAM_BUFFER, .access = access};
    }
    args[MATRICES] =
        (yoke_plugin_arg){.kind = YOKE_PARAM_VALUE, .length = sizeof product, .value = &product};
    command self = {.kind = YOKE_RECORD_KERNEL,
                    .name = library->name,
                    .queue = queue,
                    .operands = operands,
                    .count = MATRICES,
                    .launch = {.struct_size = sizeof self.launch,
                               .arg_count = MATRICES + 1,
                               .args = args,
                               .flags = LAUNCH_LIBRARY_PRODUCT},
                    .args = args};
    return command_submit(&self);
}
