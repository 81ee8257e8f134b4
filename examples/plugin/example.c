/* A complete backend with only the required operations; docs/plugins.md walks through it.
 * Its "device" is memory from malloc and a thread per queue, which runs host functions. */
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <yoke/plugin.h>

enum { ALIGNMENT = 256 }; /* the most that any parameter asks for */

struct yoke_plugin_backend {
    const yoke_host *host;
    yoke_device_info info;
};

struct yoke_plugin_device {
    const yoke_host *host;
    pthread_mutex_t lock; /* guards `room`, the queues and the fences */
    pthread_cond_t changed;
    uint64_t room;
};

struct yoke_plugin_memory {
    uint64_t bytes;
    _Alignas(ALIGNMENT) unsigned char data[];
};

struct yoke_plugin_kernel {
    yoke_plugin_function function;
};

struct yoke_plugin_program {
    yoke_plugin_kernel *kernels;
    yoke_plugin_kernel_info *infos;
};

struct yoke_plugin_fence {
    bool passed;
    char failure[128]; /* empty if all the work before it went well */
};

/* A launch or a fence. A launch's values and local memory follow it in one allocation. */
typedef struct command {
    struct command *next;
    yoke_plugin_fence *fence;
    const yoke_plugin_function *function;
    yoke_call call;
} command;

struct yoke_plugin_queue {
    yoke_plugin_device *device;
    pthread_t worker;
    command *first, *last;
    bool closing;
    char failure[128]; /* the first since the last fence; only the worker uses it */
};

static const char *const languages[] = {"host", NULL};

static yoke_status out_of_memory(const yoke_host *host) {
    return host->fail(YOKE_ERROR_HOST_MEMORY, 0, "example: the host is out of memory");
}

/* ---- The backend and its device ---- */

static yoke_status backend_open(const yoke_host *host, yoke_plugin_backend **opened,
                                const yoke_device_info **infos, size_t *count) {
    yoke_plugin_backend *backend = malloc(sizeof *backend);
    if (!backend)
        return out_of_memory(host);
    backend->host = host;
    backend->info = (yoke_device_info){
        .struct_size = sizeof backend->info,
        .name = "Example device",
        .vendor = "yoke",
        .driver = "1",
        .languages = languages,
        .kind = YOKE_DEVICE_OTHER,
        .flags = YOKE_DEVICE_FP64,
        .compute_units = 1,
        .memory_bytes = (uint64_t)host->setting_number(host, "memory"),
        .local_bytes = 65536,
        .max_group_items = 1024,
    };
    *opened = backend;
    *infos = &backend->info;
    *count = 1;
    return YOKE_OK;
}

static void backend_close(yoke_plugin_backend *backend) {
    free(backend);
}

static yoke_status device_open(yoke_plugin_backend *backend, size_t index,
                               yoke_plugin_device **opened) {
    (void)index;
    yoke_plugin_device *device = malloc(sizeof *device);
    if (!device)
        return out_of_memory(backend->host);
    device->host = backend->host;
    device->room = backend->info.memory_bytes;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&device->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&device->lock, NULL);
    *opened = device;
    return YOKE_OK;
}

static void device_close(yoke_plugin_device *device) {
    pthread_cond_destroy(&device->changed);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* ---- Programs ---- */

static void unload(yoke_plugin_device *device, yoke_plugin_program *program) {
    (void)device;
    free(program->kernels);
    free(program->infos);
    free(program);
}

static yoke_status load(yoke_plugin_device *device, const yoke_plugin_build *build,
                        const void *blob, size_t blob_size, yoke_plugin_program **loaded,
                        const yoke_plugin_kernel_info **kernels, size_t *count) {
    (void)blob, (void)blob_size; /* there is no `compile` to make one */
    const yoke_plugin_source *source = build->sources[0];
    /* A later yoke may have a longer struct, so the first one's size is the stride. */
    size_t stride = ((const yoke_plugin_function *)source->data)->struct_size;
    *count = source->size / stride;
    yoke_plugin_program *program = malloc(sizeof *program);
    if (!program)
        return out_of_memory(device->host);
    program->kernels = calloc(*count, sizeof *program->kernels);
    program->infos = calloc(*count, sizeof *program->infos);
    if (!program->kernels || !program->infos) {
        unload(device, program);
        return out_of_memory(device->host);
    }
    for (size_t i = 0; i < *count; i++) {
        yoke_plugin_function *function = &program->kernels[i].function;
        memcpy(function, (const char *)source->data + i * stride, sizeof *function);
        program->infos[i] = (yoke_plugin_kernel_info){.struct_size = sizeof *program->infos,
                                                      .name = function->name,
                                                      .kernel = &program->kernels[i],
                                                      .params = function->params,
                                                      .param_count = function->param_count,
                                                      .flags = YOKE_KERNEL_TAKES_OFFSET};
    }
    *loaded = program;
    *kernels = program->infos;
    return YOKE_OK;
}

/* ---- Memory ---- */

static yoke_status memory_create(yoke_plugin_device *device, uint64_t bytes,
                                 yoke_plugin_memory **made) {
    void *block = NULL;
    pthread_mutex_lock(&device->lock);
    bool fits = bytes <= device->room && !posix_memalign(&block, ALIGNMENT, sizeof **made + bytes);
    if (fits)
        device->room -= bytes;
    pthread_mutex_unlock(&device->lock);
    if (!fits)
        return yoke_plugin_fail(device->host, YOKE_ERROR_DEVICE_MEMORY, 0,
                                "example: no room for %llu bytes; raise example.memory",
                                (unsigned long long)bytes);
    *made = block;
    (*made)->bytes = bytes;
    return YOKE_OK;
}

static void memory_destroy(yoke_plugin_device *device, yoke_plugin_memory *memory) {
    pthread_mutex_lock(&device->lock);
    device->room += memory->bytes;
    pthread_mutex_unlock(&device->lock);
    free(memory);
}

static yoke_status upload(yoke_plugin_device *device, yoke_plugin_memory *to, uint64_t offset,
                          const void *from, uint64_t bytes, uint32_t flags) {
    (void)device, (void)flags;
    memcpy(to->data + offset, from, bytes);
    return YOKE_OK;
}

static yoke_status download(yoke_plugin_device *device, void *to, yoke_plugin_memory *from,
                            uint64_t offset, uint64_t bytes, uint32_t flags) {
    (void)device, (void)flags;
    memcpy(to, from->data + offset, bytes);
    return YOKE_OK;
}

/* ---- Queues ---- */

/* Called, and returns, with the device locked. */
static void run(yoke_plugin_queue *queue, const command *next) {
    if (next->fence) {
        memcpy(next->fence->failure, queue->failure, sizeof queue->failure);
        queue->failure[0] = '\0';
        next->fence->passed = true;
        pthread_cond_broadcast(&queue->device->changed);
        return;
    }
    pthread_mutex_unlock(&queue->device->lock);
    int result = next->function->run(&next->call);
    if (result != 0 && !queue->failure[0])
        (void)snprintf(queue->failure, sizeof queue->failure, "%s: the host function returned %d",
                       next->function->name, result);
    pthread_mutex_lock(&queue->device->lock);
}

static void *work(void *argument) {
    yoke_plugin_queue *queue = argument;
    pthread_mutex_lock(&queue->device->lock);
    while (queue->first || !queue->closing) {
        command *next = queue->first;
        if (next) {
            queue->first = next->next;
            run(queue, next);
            free(next);
        } else {
            pthread_cond_wait(&queue->device->changed, &queue->device->lock);
        }
    }
    pthread_mutex_unlock(&queue->device->lock);
    return NULL;
}

static yoke_status queue_create(yoke_plugin_device *device, int priority,
                                yoke_plugin_queue **made) {
    (void)priority;
    yoke_plugin_queue *queue = calloc(1, sizeof *queue);
    if (queue)
        queue->device = device;
    if (!queue || pthread_create(&queue->worker, NULL, work, queue) != 0) {
        free(queue);
        return out_of_memory(device->host);
    }
    *made = queue;
    return YOKE_OK;
}

static void queue_destroy(yoke_plugin_device *device, yoke_plugin_queue *queue) {
    pthread_mutex_lock(&device->lock);
    queue->closing = true;
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    pthread_join(queue->worker, NULL);
    free(queue);
}

static yoke_status append(yoke_plugin_queue *queue, command *next) {
    pthread_mutex_lock(&queue->device->lock);
    *(queue->first ? &queue->last->next : &queue->first) = next;
    queue->last = next;
    pthread_cond_broadcast(&queue->device->changed);
    pthread_mutex_unlock(&queue->device->lock);
    return YOKE_OK;
}

/* The bytes that an argument takes in its command, which keep the next one aligned. */
static size_t room_for(const yoke_plugin_arg *arg) {
    return arg->kind == YOKE_PARAM_BUFFER ? 0 : (arg->length + 15) / 16 * 16;
}

/* The launch is valid only during the call, so all of it is copied. */
static yoke_status launch(yoke_plugin_queue *queue, const yoke_plugin_launch *given) {
    size_t count = given->arg_count, extra = 0;
    size_t head = (sizeof(command) + count * (sizeof(uint64_t) + sizeof(void *)) + 15) / 16 * 16;
    for (size_t i = 0; i < count; i++)
        extra += room_for(&given->args[i]);
    command *next = calloc(1, head + extra);
    if (!next)
        return out_of_memory(queue->device->host);
    uint64_t *lengths = (uint64_t *)(next + 1);
    void **args = (void **)(lengths + count);
    char *spare = (char *)next + head;
    for (size_t i = 0; i < count; spare += room_for(&given->args[i++])) {
        const yoke_plugin_arg *arg = &given->args[i];
        lengths[i] = arg->length;
        if (arg->kind == YOKE_PARAM_BUFFER)
            args[i] = arg->memory ? arg->memory->data + arg->offset : NULL;
        else
            args[i] =
                arg->kind == YOKE_PARAM_VALUE ? memcpy(spare, arg->value, arg->length) : spare;
    }
    next->function = &given->kernel->function;
    next->call = (yoke_call){.struct_size = sizeof next->call,
                             .user = next->function->user,
                             .args = args,
                             .lengths = lengths,
                             .arg_count = given->arg_count,
                             .dims = given->dims};
    memcpy(next->call.size, given->size, sizeof given->size);
    memcpy(next->call.group, given->group, sizeof given->group);
    memcpy(next->call.offset, given->offset, sizeof given->offset);
    return append(queue, next);
}

static yoke_status flush(yoke_plugin_queue *queue) {
    (void)queue; /* the worker takes each command as it comes */
    return YOKE_OK;
}

/* ---- Fences ---- */

static yoke_status fence_create(yoke_plugin_queue *queue, uint32_t flags,
                                yoke_plugin_fence **made) {
    (void)flags;
    command *next = calloc(1, sizeof *next);
    if (!next || !(next->fence = calloc(1, sizeof *next->fence))) {
        free(next);
        return out_of_memory(queue->device->host);
    }
    *made = next->fence;
    return append(queue, next);
}

static void fence_destroy(yoke_plugin_device *device, yoke_plugin_fence *fence) {
    (void)device;
    free(fence);
}

static yoke_status fence_wait(yoke_plugin_device *device, yoke_plugin_fence *fence,
                              uint64_t timeout_ns) {
    /* Even YOKE_FOREVER fits once it is split: it is 584 years. */
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += (long)(timeout_ns % 1000000000);
    until.tv_sec += (time_t)(timeout_ns / 1000000000) + until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&device->lock);
    for (bool late = timeout_ns == 0; !fence->passed && !late;)
        late = pthread_cond_timedwait(&device->changed, &device->lock, &until) != 0;
    bool passed = fence->passed;
    pthread_mutex_unlock(&device->lock);
    if (!passed)
        return YOKE_ERROR_TIMEOUT;
    return fence->failure[0] ? device->host->fail(YOKE_ERROR_DEVICE, 0, fence->failure) : YOKE_OK;
}

/* ---- The descriptor ---- */

static const yoke_plugin_ops ops = {
    .struct_size = sizeof ops,
    .open = backend_open,
    .close = backend_close,
    .device_open = device_open,
    .device_close = device_close,
    .load = load,
    .unload = unload,
    .memory_create = memory_create,
    .memory_destroy = memory_destroy,
    .upload = upload,
    .download = download,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .launch = launch,
    .flush = flush,
    .fence_create = fence_create,
    .fence_destroy = fence_destroy,
    .fence_wait = fence_wait,
};

static const yoke_plugin_key memory_key = {.struct_size = sizeof memory_key,
                                           .name = "memory",
                                           .type = YOKE_KEY_SIZE,
                                           .default_value = "1G",
                                           .help = "How much memory the device has"};

const yoke_plugin *yoke_plugin_entry(void) {
    static const yoke_plugin plugin = {.abi = YOKE_PLUGIN_ABI,
                                       .flags = YOKE_PLUGIN_EXPLICIT_ONLY | YOKE_PLUGIN_FORK_SAFE,
                                       .struct_size = sizeof plugin,
                                       .name = "example",
                                       .description = "Host functions on a thread per queue",
                                       .languages = languages,
                                       .keys = &memory_key,
                                       .key_count = 1,
                                       .ops = &ops};
    return &plugin;
}
