/* The "matmul" extension, through cuBLAS. The library is opened at the first large product. */
#include "device.h"

#include "common/symbols.h"
#include <stdlib.h>

enum { OLDEST_MAJOR = 12, TYPE_COUNT = YOKE_C128 - YOKE_F32 + 1, CUBLAS_ALLOC_FAILED = 3 };

/* cuBLAS's functions for its four types differ only in what their pointers point to. */
typedef int gemm_function(void *handle, int turn_a, int turn_b, int m, int n, int k,
                          const void *alpha, CUdeviceptr a, int lda, CUdeviceptr b, int ldb,
                          const void *beta, CUdeviceptr c, int ldc);
typedef int batched_function(void *handle, int turn_a, int turn_b, int m, int n, int k,
                             const void *alpha, CUdeviceptr a, int lda, long long a_stride,
                             CUdeviceptr b, int ldb, long long b_stride, const void *beta,
                             CUdeviceptr c, int ldc, long long c_stride, int count);

typedef struct cublas {
    void *handle;
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, CUstream stream);
    gemm_function *gemm[TYPE_COUNT];
    batched_function *batched[TYPE_COUNT];
} cublas;

/* It looks beside the headers that NVRTC uses, and then where the loader does. */
static void *open_library(const yoke_plugin_backend *backend) {
    static const char *const folders[] = {"/../lib64/", "/../lib/", "/../../cublas/lib/"};
    const char *include = backend->nvrtc.include;
    void *library = NULL;
    char name[PATH_MAX + 64];
    for (int major = backend->version / 1000; major >= OLDEST_MAJOR && !library; major--) {
        for (size_t i = 0; i <= 3 && !library; i++) {
            bool beside = i < 3 && *include;
            (void)snprintf(name, sizeof name, "%s%slibcublas.so.%d", beside ? include : "",
                           beside ? folders[i] : "", major);
            library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        }
    }
    return library;
}

static bool find(void *library, const char *letter, const char *rest, void *field) {
    char name[64];
    (void)snprintf(name, sizeof name, "cublas%.1s%s", letter, rest);
    return find_symbol(library, name, field);
}

static bool load(const yoke_plugin_backend *backend, cublas *self) {
    void *library = open_library(backend);
    bool found = library && find(library, "", "Create_v2", &self->create) &&
                 find(library, "", "Destroy_v2", &self->destroy) &&
                 find(library, "", "SetStream_v2", &self->set_stream);
    for (size_t i = 0; i < TYPE_COUNT && found; i++)
        found = find(library, &"SDCZ"[i], "gemm_v2", &self->gemm[i]) &&
                find(library, &"SDCZ"[i], "gemmStridedBatched", &self->batched[i]);
    return found;
}

static yoke_status check(const yoke_host *host, int code, const char *action) {
    if (!code)
        return YOKE_OK;
    return yoke_plugin_fail(
        host, code == CUBLAS_ALLOC_FAILED ? YOKE_ERROR_DEVICE_MEMORY : YOKE_ERROR_DEVICE, code,
        "cuBLAS could not %s (status %d)", action, code);
}

static yoke_status prepare(yoke_plugin_device *device) {
    cublas *made = calloc(1, sizeof *made);
    if (!made)
        return host_out_of_memory(device->host);
    if (!load(device->backend, made)) {
        free(made);
        return yoke_plugin_fail(device->host, YOKE_ERROR_UNSUPPORTED, 0, "libcublas was not found");
    }
    CUcontext previous = device_enter(device);
    int code = made->create(&made->handle);
    device_leave(device, previous);
    if (code)
        free(made);
    else
        device->cublas = made;
    return check(device->host, code, "start");
}

/* To cuBLAS, which works in columns, the product is that of the transposes in the other order. */
static yoke_status multiply(yoke_plugin_queue *queue, const yoke_plugin_matmul *work) {
    static const float single_one[2] = {1};
    static const double double_one[2] = {1}, zero[2] = {0};
    const cublas *self = queue->device->cublas;
    const yoke_plugin_matrix *a = &work->a, *b = &work->b, *c = &work->c;
    CUdeviceptr at_a = a->memory->address + a->offset, at_b = b->memory->address + b->offset;
    CUdeviceptr at_c = c->memory->address + c->offset;
    const void *one =
        work->type == YOKE_F32 || work->type == YOKE_C64 ? (const void *)single_one : double_one;
    size_t type = work->type - YOKE_F32;
    CUcontext previous = device_enter(queue->device);
    int code = self->set_stream(self->handle, queue->stream);
    if (!code && work->count == 1)
        code =
            self->gemm[type](self->handle, b->transposed, a->transposed, work->n, work->m, work->k,
                             one, at_b, b->leading, at_a, a->leading, zero, at_c, c->leading);
    else if (!code)
        code = self->batched[type](self->handle, b->transposed, a->transposed, work->n, work->m,
                                   work->k, one, at_b, b->leading, b->stride, at_a, a->leading,
                                   a->stride, zero, at_c, c->leading, c->stride, work->count);
    device_leave(queue->device, previous);
    return check(queue->device->host, code, "multiply the matrices");
}

const yoke_matmul_extension matmul_extension = {sizeof matmul_extension, "matmul (cuBLAS)", prepare,
                                                multiply};

void matmul_close(yoke_plugin_device *device) {
    if (device->cublas)
        (void)device->cublas->destroy(device->cublas->handle);
    free(device->cublas);
}
