/* Finds races: two accesses to one byte by different threads, at least one a write, not both
 * atomic, with nothing that orders them.
 *
 * Three things order accesses: a barrier, within a block; an exchange, among its lanes; and a fence
 * after the first access, with an atomic or volatile read before the second. Which atomic read what
 * is not followed, so the third may excuse a race, but it never invents one. */
#include "checker.h"

#include <sched.h>

/* The bits of record.state. */
enum { LOCKED = 1, SPLIT = 2, HAS_READ = 4, HAS_OTHER = 8 };

/* One access, while its cells are checked. */
typedef struct visit {
    checker *checker;
    const region *region;
    record now;
} visit;

/* Assigns all but `state`, which other workers may be trying to lock. */
static void set_record(record *to, const record *from) {
    memcpy(to, from, offsetof(record, state));
}

/* A shared cell keeps the records of earlier blocks, which mean nothing. */
static bool is_set(const visit *self, const record *earlier) {
    return earlier->code &&
           (self->region->kind != REGION_SHARED || earlier->time >= self->checker->block_time);
}

static bool is_atomic(unsigned kind) {
    return kind > EVENT_WRITE;
}

/* An atomic access is the signal itself, so it comes after its thread's fence and not before. */
static bool is_fenced(const record *earlier, uint32_t fence_time, uint32_t since) {
    return fence_time > (is_atomic(earlier->kind) ? since : earlier->time);
}

static bool is_ordered(const visit *self, const record *earlier) {
    const checker *by = self->checker;
    unsigned thread = self->now.thread;
    if (earlier->block != by->block) {
        const sanitized_launch *all = by->launch;
        return by->acquire_time &&
               is_fenced(earlier, all->fence_times[earlier->block % all->fence_time_count], 0);
    }
    return earlier->thread == thread || earlier->time < by->barrier_time ||
           (earlier->thread / WARP_LANES == thread / WARP_LANES &&
            earlier->time < by->threads[thread].met[earlier->thread % WARP_LANES]) ||
           (by->threads[thread].acquire_time >= earlier->time &&
            is_fenced(earlier, by->threads[earlier->thread].fence_time, by->block_time));
}

/* A loop around atomicCAS starts with a plain read, whose value is only a guess. */
static bool may_conflict(unsigned one, unsigned other) {
    if (is_read(one) || is_read(other)) {
        unsigned write = is_read(one) ? other : one;
        if (is_read(write) || write == EVENT_COMPARE_SWAP)
            return false;
    }
    return !is_atomic(one) || !is_atomic(other);
}

static bool races_with(const visit *self, const record *earlier) {
    return is_set(self, earlier) && may_conflict(self->now.kind, earlier->kind) &&
           !is_ordered(self, earlier);
}

__attribute__((cold)) static bool report(checker *by, const region *within, const void *address,
                                         const record *now, const record *earlier) {
    const launch *run = by->worker->launch;
    const unsigned char *base = run->kernel->program->base;
    fault_report(
        by->worker, (fault_site){.code = base + now->code},
        (fault_site){.code = base + earlier->code}, "%s %s %s, which %s %s" AT_OTHER "%s: a race",
        thread_name_in(run, now->block, now->thread).text, access_verb(now->kind),
        element_name(by, within, address).text,
        thread_name_in(run, earlier->block, earlier->thread).text, access_verb(earlier->kind),
        now->block == earlier->block ? ", with no barrier between them" : ", in another block");
    return false;
}

bool sanitize_settle(checker *self) {
    size_t count = self->open_count;
    self->open_count = 0;
    for (const open_write *each = self->open; each < self->open + count; each++)
        if (memcmp(each->address, each->before, each->size) != 0)
            return report(self, each->region, each->address, &each->now, &each->earlier);
    return true;
}

static void keep_open(const visit *self, const unsigned char *address, size_t size,
                      const record *earlier) {
    checker *by = self->checker;
    if (by->open_count == MAX_OPEN_WRITES)
        return;
    open_write *added = &by->open[by->open_count++];
    added->region = self->region;
    added->address = address;
    added->size = (uint8_t)size;
    memcpy(added->before, address, size);
    set_record(&added->now, &self->now);
    set_record(&added->earlier, earlier);
}

/* Whether an atomic write should keep the last write as the cell's `other`. A plain write matters
 * most, since later atomics can race with nothing else. */
static bool is_worth_keeping(const visit *self, const record *write, const record *other) {
    if (!is_set(self, write) || !is_atomic(write->kind))
        return is_set(self, write);
    return !is_ordered(self, write) &&
           (!other || other->kind != EVENT_WRITE || other->time < self->checker->barrier_time);
}

/* Checks the access against one cell, of the `size` bytes at `address`, and records it there. */
static inline bool visit_cell(const visit *self, size_t index, uint8_t *state,
                              const unsigned char *address, size_t size) {
    const shadow *cells = self->region->shadow;
    record *write = &cells->writes[index], *read = &cells->reads[index];
    record *other = &cells->others[index];
    const record *rival = NULL;
    if (races_with(self, write)) {
        if (self->now.kind == EVENT_WRITE && write->kind == EVENT_WRITE)
            keep_open(self, address, size, write);
        else
            rival = write;
    }
    /* A read can only race with `other` if that is an atomic write, as the last write then is. */
    bool is_reading = is_read(self->now.kind);
    if (!rival && *state & HAS_READ && !is_reading && races_with(self, read))
        rival = read;
    if (!rival && *state & HAS_OTHER && (!is_reading || is_atomic(write->kind)) &&
        races_with(self, other))
        rival = other;
    if (rival)
        return report(self->checker, self->region, address, &self->now, rival);

    if (is_reading) {
        bool keeps_read = *state & HAS_READ && is_set(self, read) && !is_ordered(self, read);
        set_record(keeps_read ? other : read, &self->now);
        *state |= keeps_read ? HAS_OTHER : HAS_READ;
        return true;
    }
    if (!is_atomic(self->now.kind)) {
        *state &= (uint8_t) ~(HAS_READ | HAS_OTHER);
    } else if (is_worth_keeping(self, write, *state & HAS_OTHER ? other : NULL)) {
        set_record(other, write);
        *state |= HAS_OTHER;
    }
    set_record(write, &self->now);
    return true;
}

static void split(const shadow *cells, size_t word, uint8_t state) {
    for (size_t index = cells->words + 4 * word, i = 0; i < 4; i++, index++) {
        set_record(&cells->writes[index], &cells->writes[word]);
        atomic_store_explicit(&cells->writes[index].state, state, memory_order_relaxed);
        if (state & HAS_READ)
            set_record(&cells->reads[index], &cells->reads[word]);
        if (state & HAS_OTHER)
            set_record(&cells->others[index], &cells->others[word]);
    }
}

static bool visit_bytes(const visit *self, uint64_t offset, const unsigned char *address,
                        size_t size) {
    const shadow *cells = self->region->shadow;
    bool is_clean = true;
    for (size_t i = 0; is_clean && i < size; i++) {
        _Atomic uint8_t *stored = &cells->writes[cells->words + offset + i].state;
        uint8_t state = atomic_load_explicit(stored, memory_order_relaxed);
        is_clean = visit_cell(self, cells->words + offset + i, &state, address + i, 1);
        atomic_store_explicit(stored, state, memory_order_relaxed);
    }
    return is_clean;
}

/* The bytes lie within one word, whose lock covers the cells of its bytes too. */
static bool visit_word(const visit *self, uint64_t offset, const unsigned char *address,
                       size_t size) {
    const shadow *cells = self->region->shadow;
    _Atomic uint8_t *stored = &cells->writes[offset / 4].state;
    uint8_t state;
    if (self->checker->launch->is_trial && self->region->kind != REGION_SHARED)
        while ((state = atomic_exchange_explicit(stored, LOCKED, memory_order_acquire)) == LOCKED)
            sched_yield();
    else
        state = atomic_load_explicit(stored, memory_order_relaxed);
    if (size < 4 && !(state & SPLIT)) {
        split(cells, offset / 4, state);
        state |= SPLIT;
    }
    bool is_clean = state & SPLIT ? visit_bytes(self, offset, address, size)
                                  : visit_cell(self, offset / 4, &state, address, size);
    atomic_store_explicit(stored, state, memory_order_release);
    return is_clean;
}

static uint64_t offset_of(const region *within, const memory_access *access) {
    return within->offset + (uint64_t)(access->address - within->start);
}

bool races_check(checker *self, const region *within, const memory_access *access) {
    unsigned thread = self->worker->module.thread;
    event_kind kind = access->kind;
    /* A copy of a struct reports its write and then its read, and makes both after that. */
    if (self->open_count && (kind != EVENT_READ || thread != self->open->now.thread) &&
        !sanitize_settle(self))
        return false;
    if (is_atomic(kind) && kind != EVENT_VOLATILE_WRITE)
        self->threads[thread].acquire_time = self->acquire_time = self->time;
    /* Volatile does not make shared memory safe: lanes need not move in step on today's GPUs. */
    if (within->kind == REGION_SHARED && kind >= EVENT_VOLATILE_READ)
        kind = is_read(kind) ? EVENT_READ : EVENT_WRITE;
    const unsigned char *base = self->worker->launch->kernel->program->base;
    const visit each = {self, within,
                        (record){(uint32_t)((const unsigned char *)access->code - base),
                                 self->block, self->time, (uint16_t)thread, (uint8_t)kind, 0}};
    uint64_t offset = offset_of(within, access);
    for (uint64_t done = 0, size; done < access->size; done += size) {
        size = 4 - (offset + done) % 4;
        size = size < access->size - done ? size : access->size - done;
        if (!visit_word(&each, offset + done, access->address + done, size))
            return false;
    }
    return true;
}

/* One written byte is enough, since a copy of a struct reads its padding too. */
bool races_is_written(const checker *self, const region *within, const memory_access *access) {
    event_kind kind = access->kind;
    if (kind == EVENT_WRITE || kind == EVENT_VOLATILE_WRITE || kind == EVENT_ATOMIC_SWAP)
        return true;
    const shadow *cells = within->shadow;
    uint64_t offset = offset_of(within, access);
    for (uint64_t at = offset; at < offset + access->size; at++) {
        const record *write = &cells->writes[at / 4];
        if (atomic_load_explicit(&write->state, memory_order_relaxed) & SPLIT)
            write = &cells->writes[cells->words + at];
        if (write->time >= self->block_time)
            return true;
    }
    return false;
}
