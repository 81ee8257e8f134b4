/* The "matmul" extension, through CLBlast. The library is opened at the first large product. */
#include "opencl.h"

#include "common/layout.h"
#include "common/symbols.h"

enum { ROW_MAJOR = 101, PLAIN = 111, TRANSPOSED = 112 };

/* CLBlast takes alpha and beta by value, so each type has a function type of its own. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a member. */
#define BATCHED(name, T)                                                                           \
    int (*name)(int layout, int turn_a, int turn_b, size_t m, size_t n, size_t k, T alpha,         \
                cl_mem a, size_t a_start, size_t lda, size_t a_stride, cl_mem b, size_t b_start,   \
                size_t ldb, size_t b_stride, T beta, cl_mem c, size_t c_start, size_t ldc,         \
                size_t c_stride, size_t count, cl_command_queue *queue, cl_event *event)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct clblast {
    BATCHED(f32, float);
    BATCHED(f64, double);
    BATCHED(c64, cl_float2);
    BATCHED(c128, cl_double2);
    int (*clear_cache)(void);
} clblast;

static yoke_status prepare(yoke_plugin_device *device) {
    clblast found;
    void *library = dlopen("libclblast.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library || !find_symbol(library, "CLBlastSgemmStridedBatched", &found.f32) ||
        !find_symbol(library, "CLBlastDgemmStridedBatched", &found.f64) ||
        !find_symbol(library, "CLBlastCgemmStridedBatched", &found.c64) ||
        !find_symbol(library, "CLBlastZgemmStridedBatched", &found.c128) ||
        !find_symbol(library, "CLBlastClearCache", &found.clear_cache))
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0,
                                "libclblast was not found");
    device->clblast = malloc(sizeof found);
    if (!device->clblast)
        return host_out_of_memory(device->host);
    *device->clblast = found;
    return YOKE_OK;
}

#define MATRIX(x)                                                                                  \
    work->x.memory->whole.handle, work->x.offset / size, (size_t)work->x.leading,                  \
        (size_t)work->x.stride
#define CALL(function, one, zero)                                                                  \
    self->function(ROW_MAJOR, work->a.transposed ? TRANSPOSED : PLAIN,                             \
                   work->b.transposed ? TRANSPOSED : PLAIN, (size_t)work->m, (size_t)work->n,      \
                   (size_t)work->k, one, MATRIX(a), MATRIX(b), zero, MATRIX(c),                    \
                   (size_t)work->count, &queue->handle, queue_pace(queue))

/* Returns CLBlast's status. */
static int call_library(yoke_plugin_queue *queue, const yoke_plugin_matmul *work) {
    const clblast *self = queue->device->clblast;
    size_t size = type_size(work->type);
    signals_enter(); /* it may build its kernels */
    int code = work->type == YOKE_F32   ? CALL(f32, 1, 0)
               : work->type == YOKE_F64 ? CALL(f64, 1, 0)
               : work->type == YOKE_C64 ? CALL(c64, (cl_float2){{1}}, (cl_float2){{0}})
                                        : CALL(c128, (cl_double2){{1}}, (cl_double2){{0}});
    signals_leave();
    return code;
}

static yoke_status multiply(yoke_plugin_queue *queue, const yoke_plugin_matmul *work) {
    size_t size = type_size(work->type);
    /* Some of CLBlast's kernels multiply the old result by beta, which would keep a NaN. */
    yoke_status status =
        queue_fill(queue, work->c.memory, work->c.offset,
                   (uint64_t)work->count * (uint64_t)work->c.stride * size, &(cl_int){0}, 4);
    if (status)
        return status;
    yoke_plugin_device *device = queue->device;
    cl_int admitted = parts_begin(device, queue->handle, work->a.memory, work->b.memory);
    if (admitted == CL_SUCCESS)
        admitted = parts_admit(device, queue->handle, work->c.memory, false);
    int code = admitted == CL_SUCCESS ? call_library(queue, work) : 0;
    parts_end(device);
    if (!code)
        return driver_check(device->host, admitted, "queue a matrix product");
    return yoke_plugin_fail(
        device->host, YOKE_ERROR_DEVICE, code,
        "CLBlast could not multiply the matrices (status %d); set `clblast = off` "
        "in [opencl] to do without it",
        code);
}

const yoke_matmul_extension *matmul_extension(const yoke_plugin_device *device) {
    static const yoke_matmul_extension table = {sizeof table, "matmul (CLBlast)", prepare,
                                                multiply};
    const char *setting = device->host->setting(device->host, "clblast");
    bool wanted = strcmp(setting, "on") == 0 ||
                  (strcmp(setting, "auto") == 0 && device->info->kind != YOKE_DEVICE_CPU);
    return wanted ? &table : NULL;
}

/* CLBlast's cache would keep the OpenCL context alive. */
void matmul_close(yoke_plugin_device *device) {
    if (device->clblast)
        (void)device->clblast->clear_cache();
    free(device->clblast);
}
