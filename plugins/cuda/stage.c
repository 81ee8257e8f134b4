#include "stage.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A download of this size does not fit in the processor's cache. */
enum { UNCACHED_BYTES = 32 << 20 };

typedef struct chunk {
    uint64_t offset, bytes;
} chunk;

CUresult stage_prepare(stage *s) {
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < 2 && result == CUDA_SUCCESS; i++)
        if (!s->done[i])
            result = cu.EventCreate(&s->done[i], CU_EVENT_DISABLE_TIMING);
    if (result == CUDA_SUCCESS && !s->slots) {
        void *slots = NULL;
        result = cu.MemHostAlloc(&slots, (size_t)2 * STAGE_SLOT_BYTES, 0);
        s->slots = result == CUDA_SUCCESS ? slots : NULL;
    }
    return result;
}

void stage_free(stage *s) {
    if (s->slots)
        (void)cu.MemFreeHost(s->slots);
    for (int i = 0; i < 2; i++)
        if (s->done[i])
            (void)cu.EventDestroy(s->done[i]);
}

/* Chunks end at multiples of their size in host memory, so no two threads fault one huge page. */
static chunk chunk_at(const staged_copy *copy, uint64_t index) {
    uint64_t skew = (uintptr_t)copy->host % copy->chunk_bytes;
    uint64_t start = index == 0 ? 0 : index * copy->chunk_bytes - skew;
    uint64_t end = (index + 1) * copy->chunk_bytes - skew;
    if (start >= copy->bytes || atomic_load(&copy->result) != CUDA_SUCCESS)
        return (chunk){0, 0};
    return (chunk){start, (end < copy->bytes ? end : copy->bytes) - start};
}

bool staged_copy_has_work(staged_copy *copy) {
    return chunk_at(copy, atomic_load(&copy->next_chunk)).bytes > 0;
}

static chunk take_chunk(staged_copy *copy) {
    return chunk_at(copy, atomic_fetch_add(&copy->next_chunk, 1));
}

static bool succeeded(staged_copy *copy, CUresult result) {
    if (result != CUDA_SUCCESS)
        atomic_store(&copy->result, result);
    return result == CUDA_SUCCESS;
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

static char *slot_of(const stage *s, int slot) {
    return s->slots + (size_t)slot * STAGE_SLOT_BYTES;
}

/* Hands a chunk to the bus. Returns whether there is anything to finish. */
static bool start(stage *s, int slot, staged_copy *copy, chunk c) {
    CUresult result;
    if (copy->is_upload) {
        memcpy(slot_of(s, slot), copy->host + c.offset, c.bytes);
        result =
            cu.MemcpyHtoDAsync(copy->device + c.offset, slot_of(s, slot), c.bytes, copy->stream);
    } else {
        result =
            cu.MemcpyDtoHAsync(slot_of(s, slot), copy->device + c.offset, c.bytes, copy->stream);
    }
    return succeeded(copy, result) && succeeded(copy, cu.EventRecord(s->done[slot], copy->stream));
}

static void finish(stage *s, int slot, staged_copy *copy, chunk c) {
    if (!succeeded(copy, cu.EventSynchronize(s->done[slot])) || copy->is_upload)
        return;
    if (copy->bytes >= UNCACHED_BYTES)
        copy_uncached(copy->host + c.offset, slot_of(s, slot), c.bytes);
    else
        memcpy(copy->host + c.offset, slot_of(s, slot), c.bytes);
}

void stage_work(stage *s, staged_copy *copy) {
    chunk earlier = {0, 0};
    int slot = 0;
    do {
        chunk later = take_chunk(copy);
        if (later.bytes > 0 && !start(s, slot, copy, later))
            later.bytes = 0;
        slot = !slot;
        if (earlier.bytes > 0)
            finish(s, slot, copy, earlier);
        earlier = later;
    } while (earlier.bytes > 0);
}
