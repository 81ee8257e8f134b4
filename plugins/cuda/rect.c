/* Rectangular copies, to and from staging memory too.
 *
 * The driver copies most single rows. Otherwise a kernel of the plugin's own takes rows of any
 * width and pitch in one launch; the device can address staging memory. That kernel also makes the
 * fills in a graph, whose nodes are then all kernels. */
#include "device.h"

enum { BLOCK_THREADS = 256, MOST_BLOCKS = 1 << 16, LARGE_UPLOAD_BYTES = 16 << 10 };

/* Each thread moves units of `unit` bytes (1, 4 or 16), numbered along rows and then slices. With
 * no source, it stores `word` in units of 4. */
static const char source[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry yoke_copy(.param .align 8 .b8 p[80]) {\n"
    "  .reg .pred %p, %fill, %one, %four, %wide;\n"
    "  .reg .b32 %a, %b, %c, %d, %unit;\n"
    "  .reg .b64 %i, %step, %count, %width, %rows, %x, %y, %z, %to, %from, %t;\n"
    "  mov.u32 %a, %ctaid.x; mov.u32 %b, %ntid.x; mov.u32 %c, %tid.x; mov.u32 %d, %nctaid.x;\n"
    "  cvt.u64.u32 %t, %c; mad.wide.u32 %i, %a, %b, %t; mul.wide.u32 %step, %d, %b;\n"
    "  ld.param.u64 %count, [p+48]; ld.param.u64 %width, [p+56]; ld.param.u64 %rows, [p+64];\n"
    "  ld.param.u32 %unit, [p+72]; ld.param.u32 %a, [p+76];\n"
    "  ld.param.u64 %t, [p+24]; setp.eq.u64 %fill, %t, 0;\n"
    "  setp.eq.u32 %one, %unit, 1; setp.eq.u32 %four, %unit, 4; setp.eq.u32 %wide, %unit, 16;\n"
    "next:\n"
    "  setp.ge.u64 %p, %i, %count; @%p ret;\n"
    "  mov.u64 %x, %i; mov.u64 %y, 0; mov.u64 %z, 0; setp.lt.u64 %p, %i, %width; @%p bra place;\n"
    "  div.u64 %y, %i, %width; mul.lo.u64 %t, %y, %width; sub.u64 %x, %i, %t;\n"
    "  div.u64 %z, %y, %rows; mul.lo.u64 %t, %z, %rows; sub.u64 %y, %y, %t;\n"
    "place:\n"
    "  cvt.u64.u32 %t, %unit; mul.lo.u64 %x, %x, %t;\n"
    "  ld.param.u64 %to, [p]; add.u64 %to, %to, %x;\n"
    "  ld.param.u64 %t, [p+8]; mad.lo.u64 %to, %y, %t, %to;\n"
    "  ld.param.u64 %t, [p+16]; mad.lo.u64 %to, %z, %t, %to;\n"
    "  @%fill bra store;\n"
    "  ld.param.u64 %from, [p+24]; add.u64 %from, %from, %x;\n"
    "  ld.param.u64 %t, [p+32]; mad.lo.u64 %from, %y, %t, %from;\n"
    "  ld.param.u64 %t, [p+40]; mad.lo.u64 %from, %z, %t, %from;\n"
    "  @%one ld.global.u8 %a, [%from]; @%four ld.global.u32 %a, [%from];\n"
    "  @%wide ld.global.v4.u32 {%a, %b, %c, %d}, [%from];\n"
    "store:\n"
    "  @%one st.global.u8 [%to], %a; @%four st.global.u32 [%to], %a;\n"
    "  @%wide st.global.v4.u32 [%to], {%a, %b, %c, %d};\n"
    "  add.u64 %i, %i, %step; bra next;\n"
    "}\n";

_Static_assert(sizeof(copy_params) == 80, "the kernel reads its parameter by offsets");

/* Loading a module can wait for running kernels, so this is done when the device is opened. */
void copy_kernel_load(yoke_plugin_device *device) {
    CUcontext previous = device_enter(device);
    if (cu.ModuleLoadDataEx(&device->copy_module, source, 0, NULL, NULL) != CUDA_SUCCESS)
        device->copy_module = NULL;
    else if (cu.ModuleGetFunction(&device->copy_kernel, device->copy_module, "yoke_copy") !=
             CUDA_SUCCESS)
        device->copy_kernel = NULL;
    device_leave(device, previous);
}

static void describe_launch(const yoke_plugin_device *device, copy_call *call) {
    uint64_t blocks = (call->values.count + BLOCK_THREADS - 1) / BLOCK_THREADS;
    call->params[0] = &call->values;
    call->node =
        (kernel_node_params){.function = device->copy_kernel,
                             .grid = {blocks < MOST_BLOCKS ? (unsigned)blocks : MOST_BLOCKS, 1, 1},
                             .block = {BLOCK_THREADS, 1, 1},
                             .params = call->params};
}

void copy_kernel_fill(const yoke_plugin_device *device, const yoke_plugin_arg args[2],
                      copy_call *call) {
    uint64_t words = args[0].length / 4;
    call->values = (copy_params){.to = {args[0].memory->address + args[0].offset, 0, 0},
                                 .count = words,
                                 .row_units = words,
                                 .rows = 1,
                                 .unit = 4};
    memcpy(&call->values.word, args[1].value, sizeof call->values.word);
    describe_launch(device, call);
}

static copy_side side_of(const yoke_plugin_rect_end *end) {
    return (copy_side){end->memory->address + end->offset, end->row_pitch, end->slice_pitch};
}

static CUresult copy_by_kernel(const yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    copy_side to = side_of(&rect->to), from = side_of(&rect->from);
    uint64_t all = to.address | to.row_pitch | from.address | from.row_pitch | rect->row_bytes;
    uint32_t unit = all % 16 == 0 ? 16 : all % 4 == 0 ? 4 : 1;
    uint64_t row_units = rect->row_bytes / unit;
    copy_call call;
    call.values = (copy_params){
        to, from, row_units * rect->rows * rect->slices, row_units, rect->rows, unit, 0};
    describe_launch(queue->device, &call);
    return cu.LaunchKernel(call.node.function, call.node.grid[0], 1, 1, BLOCK_THREADS, 1, 1, 0,
                           queue->stream, call.params, NULL);
}

static CUresult copy_by_rows(const yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    copy_side to = side_of(&rect->to), from = side_of(&rect->from);
    CUresult result = CUDA_SUCCESS;
    for (uint64_t z = 0; z < rect->slices; z++)
        for (uint64_t y = 0; y < rect->rows && result == CUDA_SUCCESS; y++)
            result = cu.MemcpyAsync(to.address + y * to.row_pitch + z * to.slice_pitch,
                                    from.address + y * from.row_pitch + z * from.slice_pitch,
                                    rect->row_bytes, queue->stream);
    return result;
}

/* The driver downloads a row 2 µs sooner than the kernel does, except after a large upload, as in a
 * call on plain arrays: then it takes up to 10 µs longer. Measured on an H200. */
static bool kernel_is_quicker(const yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    return rect->rows > 1 || rect->slices > 1 ||
           (rect->to.memory->staging && queue->after_large_upload &&
            (rect->from.offset | rect->row_bytes) % 4 == 0);
}

/* The copy kernel is missing if the driver's compiler is turned off; each row is then a copy of its
 * own. */
yoke_status queue_copy_rect(yoke_plugin_queue *queue, const yoke_plugin_rect *rect) {
    bool by_rows = !queue->device->copy_kernel || !kernel_is_quicker(queue, rect);
    if (rect->to.memory->staging)
        queue->after_large_upload = false;
    else if (rect->from.memory->staging && rect->row_bytes >= LARGE_UPLOAD_BYTES)
        queue->after_large_upload = true;
    CUcontext previous = device_enter(queue->device);
    CUresult result = by_rows ? copy_by_rows(queue, rect) : copy_by_kernel(queue, rect);
    return device_done(queue->device, previous, result, "copy a rectangle");
}
