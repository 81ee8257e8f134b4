#include "staging.h"

#include "workers.h"
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    MAX_HELPERS = 63,
    /* What a thread must have to do to be worth waking. */
    BYTES_PER_THREAD = 1 << 20,
    CHUNKS_PER_THREAD = 4,
    /* A download of this size does not fit in the processor's cache. */
    UNCACHED_BYTES = 32 << 20
};

/* A copy in progress, which helpers may join. It lives on its caller's stack. */
typedef struct task {
    struct task *next;
    const staged_copy *copy;
    uint64_t chunk_bytes;
    _Atomic uint64_t next_chunk;
    atomic_int result; /* a failure of any thread's */
    unsigned helpers, max_helpers;
} task;

struct staging {
    const staging_ops *ops;
    void *device;
    unsigned max_threads;

    pthread_mutex_t lock; /* over all below, and each task's `helpers` */
    pthread_cond_t task_posted, helper_left;
    stage *idle_stages;
    task *tasks;
    pthread_t helpers[MAX_HELPERS];
    unsigned helper_count;
    bool closing;
};

staging *staging_create(const staging_ops *ops, void *device, unsigned max_threads) {
    staging *self = malloc(sizeof *self);
    if (self)
        *self = (staging){.ops = ops,
                          .device = device,
                          .max_threads = max_threads > MAX_HELPERS ? MAX_HELPERS + 1 : max_threads,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .task_posted = PTHREAD_COND_INITIALIZER,
                          .helper_left = PTHREAD_COND_INITIALIZER};
    return self;
}

void staging_destroy(staging *self) {
    (void)pthread_mutex_lock(&self->lock);
    self->closing = true;
    (void)pthread_cond_broadcast(&self->task_posted);
    (void)pthread_mutex_unlock(&self->lock);
    for (unsigned i = 0; i < self->helper_count; i++)
        (void)pthread_join(self->helpers[i], NULL);
    for (stage *idle = self->idle_stages, *next; idle; idle = next) {
        next = idle->next;
        self->ops->release(self->device, idle);
        free(idle);
    }
    (void)pthread_cond_destroy(&self->helper_left);
    (void)pthread_cond_destroy(&self->task_posted);
    (void)pthread_mutex_destroy(&self->lock);
    free(self);
}

stage *staging_take(staging *self) {
    (void)pthread_mutex_lock(&self->lock);
    stage *taken = self->idle_stages;
    if (taken)
        self->idle_stages = taken->next;
    (void)pthread_mutex_unlock(&self->lock);
    return taken ? taken : calloc(1, self->ops->stage_size);
}

void staging_return(staging *self, stage *taken) {
    (void)pthread_mutex_lock(&self->lock);
    taken->next = self->idle_stages;
    self->idle_stages = taken;
    (void)pthread_mutex_unlock(&self->lock);
}

/* ---- One thread's share of a copy ---- */

typedef struct chunk {
    uint64_t offset, bytes;
} chunk;

/* Chunks end at multiples of their size in host memory, so no two threads fault one huge page. */
static chunk chunk_at(const task *work, uint64_t index) {
    uint64_t bytes = work->copy->bytes;
    uint64_t skew = bytes > work->chunk_bytes ? (uintptr_t)work->copy->host % work->chunk_bytes : 0;
    uint64_t start = index == 0 ? 0 : index * work->chunk_bytes - skew;
    uint64_t end = (index + 1) * work->chunk_bytes - skew;
    if (start >= bytes || atomic_load(&work->result) != 0)
        return (chunk){0, 0};
    return (chunk){start, (end < bytes ? end : bytes) - start};
}

static bool succeeded(task *work, int result) {
    if (result != 0)
        atomic_store(&work->result, result);
    return result == 0;
}

/* Writes past the cache, which spares reading each line that is overwritten. memcpy does that only
 * for a single large call, and a chunk is none. */
static void copy_uncached(char *to, const char *from, uint64_t bytes) {
    uint64_t done = 0;
#ifdef __SSE2__
    enum { LINE = 64 };
    for (; (uintptr_t)to % LINE == 0 && bytes - done >= LINE; done += LINE)
        for (uint64_t i = done; i < done + LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

static char *slot_of(const stage *own, int slot) {
    return own->slots + (size_t)slot * STAGE_SLOT_BYTES;
}

/* Hands a chunk to the bus. Returns whether there is anything to finish. */
static bool start_chunk(const staging *self, stage *own, int slot, task *work, chunk part) {
    if (work->copy->is_upload)
        memcpy(slot_of(own, slot), work->copy->host + part.offset, part.bytes);
    return succeeded(work, self->ops->start(own, slot, work->copy, part.offset, part.bytes));
}

static void finish_chunk(const staging *self, stage *own, int slot, task *work, chunk part) {
    const staged_copy *copy = work->copy;
    if (!succeeded(work, self->ops->wait(own, slot)) || copy->is_upload)
        return;
    if (copy->bytes >= UNCACHED_BYTES)
        copy_uncached(copy->host + part.offset, slot_of(own, slot), part.bytes);
    else
        memcpy(copy->host + part.offset, slot_of(own, slot), part.bytes);
}

/* Takes chunks until none is left, and returns when those that it took have arrived. */
static void take_chunks(const staging *self, stage *own, task *work) {
    chunk earlier = {0, 0};
    int slot = 0;
    do {
        chunk later = chunk_at(work, atomic_fetch_add(&work->next_chunk, 1));
        if (later.bytes > 0 && !start_chunk(self, own, slot, work, later))
            later.bytes = 0;
        slot = !slot;
        if (earlier.bytes > 0)
            finish_chunk(self, own, slot, work, earlier);
        earlier = later;
    } while (earlier.bytes > 0);
}

/* ---- Helper threads ---- */

static task *task_with_fewest_helpers(const staging *self) {
    task *best = NULL;
    for (task *work = self->tasks; work; work = work->next)
        if (work->helpers < work->max_helpers &&
            chunk_at(work, atomic_load(&work->next_chunk)).bytes > 0 &&
            (!best || work->helpers < best->helpers))
            best = work;
    return best;
}

/* A helper that gets no pinned memory ends at once, and the others do its share. */
static void *help(void *argument) {
    staging *self = argument;
    if (self->ops->start_thread)
        self->ops->start_thread(self->device);
    stage *own = calloc(1, self->ops->stage_size);
    if (!own)
        return NULL;
    bool ready = self->ops->prepare(self->device, own) == 0;
    (void)pthread_mutex_lock(&self->lock);
    while (ready && !self->closing) {
        task *work = task_with_fewest_helpers(self);
        if (!work) {
            (void)pthread_cond_wait(&self->task_posted, &self->lock);
            continue;
        }
        work->helpers++;
        (void)pthread_mutex_unlock(&self->lock);
        take_chunks(self, own, work);
        (void)pthread_mutex_lock(&self->lock);
        if (--work->helpers == 0)
            (void)pthread_cond_broadcast(&self->helper_left);
    }
    (void)pthread_mutex_unlock(&self->lock);
    staging_return(self, own);
    return NULL;
}

/* Offers the copy to the helpers, and starts those that it lacks. They inherit the caller's
 * affinity. */
static void post(staging *self, task *work) {
    (void)pthread_mutex_lock(&self->lock);
    while (self->helper_count < work->max_helpers &&
           worker_start(&self->helpers[self->helper_count], help, self) == 0)
        (void)pthread_setname_np(self->helpers[self->helper_count++], "yoke-transfer");
    work->next = self->tasks;
    self->tasks = work;
    bool needs_all = work->max_helpers == self->helper_count;
    (void)pthread_mutex_unlock(&self->lock);
    if (needs_all)
        (void)pthread_cond_broadcast(&self->task_posted);
    for (unsigned i = 0; !needs_all && i < work->max_helpers; i++)
        (void)pthread_cond_signal(&self->task_posted);
}

static void withdraw(staging *self, task *work) {
    (void)pthread_mutex_lock(&self->lock);
    task **link = &self->tasks;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
    while (work->helpers > 0)
        (void)pthread_cond_wait(&self->helper_left, &self->lock);
    (void)pthread_mutex_unlock(&self->lock);
}

static unsigned threads_for(const staging *self, uint64_t bytes) {
    uint64_t threads = bytes / BYTES_PER_THREAD;
    cpu_set_t allowed;
    if (threads > 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        threads > (uint64_t)CPU_COUNT(&allowed))
        threads = (uint64_t)CPU_COUNT(&allowed);
    return threads < 1 ? 1 : threads < self->max_threads ? (unsigned)threads : self->max_threads;
}

int staging_copy(staging *self, stage *own, const staged_copy *copy) {
    unsigned threads = threads_for(self, copy->bytes);
    task work = {.copy = copy, .chunk_bytes = STAGE_SLOT_BYTES, .max_helpers = threads - 1};
    while (work.chunk_bytes > self->ops->min_chunk_bytes &&
           work.chunk_bytes * threads * CHUNKS_PER_THREAD > copy->bytes)
        work.chunk_bytes /= 2;
    if (threads > 1)
        post(self, &work);
    take_chunks(self, own, &work);
    if (threads > 1)
        withdraw(self, &work);
    return atomic_load(&work.result);
}
