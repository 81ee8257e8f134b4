#include "launch.h"

#include "sanitize/sanitize.h"
#include <sys/mman.h>

enum {
    /* A GPU gives a thread at most 512 KiB, and the compiler holds each function to that. The odd
     * cache lines spread the tops of the stacks over the processor's cache. Only the pages in use
     * take memory. */
    STACK_BYTES = (640 << 10) + 5 * 64,
    /* A warp whose lanes keep converging may be waiting: for another warp, or for its own lanes at
     * a later line. After so many steps, those get a turn. */
    STEPS_BEFORE_OTHER_WARPS = 1 << 10,
    STEPS_BEFORE_ALL_LANES = 1 << 16
};

static void *stack_top(const block *self, unsigned index) {
    unsigned char *top = self->stacks + (size_t)(index + 1) * STACK_BYTES;
#ifdef __x86_64__
    top -= sizeof(void *); /* a function expects a return address there */
#endif
    return top;
}

void block_free(block *self) {
    if (self->stacks)
        munmap(self->stacks, self->stack_bytes);
    self->stacks = NULL;
    self->stack_bytes = 0;
}

bool block_prepare(block *self, module_worker *module, unsigned threads) {
    size_t bytes = (size_t)threads * STACK_BYTES;
    if (bytes > self->stack_bytes) {
        block_free(self);
        void *stacks = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (stacks == MAP_FAILED)
            return false;
        (void)madvise(stacks, bytes, MADV_NOHUGEPAGE);
        self->stacks = stacks;
        self->stack_bytes = bytes;
    }
    self->on_fibers = false;
    module->first_stack = stack_top(self, 0);
    return true;
}

static unsigned lowest_lane(unsigned lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static unsigned lanes_below(int count) {
    return count <= 0 ? 0 : count >= WARP_LANES ? ~0U : (1U << count) - 1;
}

/* The threads before the running one have ended, and those after it have yet to start. */
static void start_fibers(block *self, const module_worker *module) {
    int threads = (int)(module->block[0] * module->block[1] * module->block[2]);
    int running = (int)module->thread;
    self->on_fibers = true;
    self->first_thread = module->thread;
    self->live_threads = (unsigned)(threads - running);
    self->arrived = self->votes = self->steps = 0;
    self->warp_count = (unsigned)(threads + WARP_LANES - 1) / WARP_LANES;
    for (int first = 0; first < threads; first += WARP_LANES) {
        warp *each = &self->warps[first / WARP_LANES];
        each->live = lanes_below(threads - first) & ~lanes_below(running - first);
        each->ready = each->live & ~lanes_below(running + 1 - first);
        each->exchanging = each->converging = each->paused = 0;
    }
    memset(self->waits, 0, (size_t)threads * sizeof(thread_wait *));
}

static fault_site site_of(const thread_wait *wait) {
    return (fault_site){wait->place, wait->caller ? wait->caller : wait->resume.code};
}

/* Lets go each set of lanes whose live members have all come with the same mask. */
static void finish_exchanges(worker *self, unsigned index) {
    warp *own = &self->block.warps[index];
    thread_wait *const *waits = &self->block.waits[(size_t)index * WARP_LANES];
    for (unsigned rest = own->exchanging; rest;) {
        unsigned mask = waits[lowest_lane(rest)]->mask & own->live, same = 0;
        for (unsigned each = rest; each; each &= each - 1)
            if ((waits[lowest_lane(each)]->mask & own->live) == mask)
                same |= each & -each;
        rest &= ~same;
        if (mask & ~same)
            continue;
        for (unsigned each = same; each; each &= each - 1) {
            own->values[lowest_lane(each)] = waits[lowest_lane(each)]->value;
            waits[lowest_lane(each)]->mask = same;
        }
        own->exchanging &= ~same;
        own->ready |= same;
        if (self->checker)
            sanitize_exchange(self->checker, index, same);
    }
}

/* A GPU runs a warp's lanes together where it can. Letting those at the earliest code go first
 * brings together again the lanes that a branch has parted. */
static void converge(block *self, unsigned index) {
    warp *own = &self->warps[index];
    thread_wait *const *waits = &self->waits[(size_t)index * WARP_LANES];
    unsigned long earliest = ULONG_MAX;
    for (unsigned each = own->converging; each; each &= each - 1) {
        unsigned long order = waits[lowest_lane(each)]->order;
        if (order < earliest)
            own->ready = 0, earliest = order;
        if (order == earliest)
            own->ready |= each & -each;
    }
    for (unsigned each = own->converging; each; each &= each - 1)
        waits[lowest_lane(each)]->mask = own->ready & each & -each ? own->ready : each & -each;
    if (++self->steps % STEPS_BEFORE_ALL_LANES == 0)
        own->ready = own->converging;
    own->converging &= ~own->ready;
}

/* For a warp with no ready lane. Returns whether it may go on at once. */
static bool unblock(worker *self, unsigned index) {
    warp *own = &self->block.warps[index];
    if (own->exchanging)
        finish_exchanges(self, index);
    if (own->ready)
        return true;
    if (own->converging) {
        converge(&self->block, index);
        if (self->block.steps % STEPS_BEFORE_OTHER_WARPS)
            return true;
    }
    own->ready |= own->paused;
    own->paused = 0;
    return false;
}

static fiber *resume(worker *self, unsigned index) {
    block *all = &self->block;
    warp *own = &all->warps[index];
    unsigned thread = index * WARP_LANES + lowest_lane(own->ready);
    own->ready &= own->ready - 1;
    self->module.thread = thread;
    self->module.lane_values = own->values;
    if (all->waits[thread])
        return &all->waits[thread]->resume;
    all->fresh = (fiber){stack_top(all, thread), NULL, self->module.thread_start};
    return &all->fresh;
}

static fiber *fail_stuck_exchange(worker *self) {
    const block *all = &self->block;
    const warp *own = all->warps;
    while (!own->exchanging)
        own++;
    unsigned first = (unsigned)(own - all->warps) * WARP_LANES;
    unsigned waiter = first + lowest_lane(own->exchanging), mask = all->waits[waiter]->mask;
    unsigned absent = waiter;
    for (unsigned each = mask & own->live; each && absent == waiter; each &= each - 1) {
        const thread_wait *wait = all->waits[first + lowest_lane(each)];
        if (wait->kind != WAIT_EXCHANGE || (wait->mask ^ mask) & own->live)
            absent = first + lowest_lane(each);
    }
    fault_report(
        self, site_of(all->waits[waiter]), site_of(all->waits[absent]),
        "%s waits in a warp function for the lanes 0x%08x, but %s waits elsewhere" AT_OTHER,
        thread_name(self, waiter).text, mask, thread_name(self, absent).text);
    return &self->module.home;
}

/* No thread can run: they have all ended, or are all at the barrier, or are stuck. */
static fiber *finish_round(worker *self) {
    block *all = &self->block;
    if (all->live_threads == 0) {
        all->on_fibers = false;
        return &all->waits[all->first_thread]->resume;
    }
    if (all->arrived < all->live_threads)
        return fail_stuck_exchange(self);
    if (self->checker && !sanitize_barrier(self->checker, all->first_arrived,
                                           site_of(all->waits[all->first_arrived])))
        return &self->module.home;
    self->module.votes = all->votes;
    self->module.voters = all->arrived;
    all->arrived = all->votes = all->steps = 0;
    unsigned first = 0;
    for (unsigned i = all->warp_count; i-- > 0;)
        if ((all->warps[i].ready = all->warps[i].live))
            first = i;
    return resume(self, first);
}

/* Out of line, so that the usual way through block_wait stays short. */
__attribute__((noinline)) static fiber *find_next(worker *self, unsigned index) {
    const block *all = &self->block;
    for (unsigned idle = 0; idle < all->warp_count;) {
        if (all->warps[index].ready || unblock(self, index))
            return resume(self, index);
        idle = all->warps[index].ready ? 0 : idle + 1;
        index = index + 1 == all->warp_count ? 0 : index + 1;
    }
    return finish_round(self);
}

__attribute__((noinline)) static fiber *fail_divergent(worker *self, const thread_wait *wait) {
    unsigned other = self->block.first_arrived;
    fault_report(self, site_of(wait), site_of(self->block.waits[other]),
                 "%s reached this barrier while %s waits at another" AT_OTHER
                 ": a divergent barrier",
                 thread_name(self, self->module.thread).text, thread_name(self, other).text);
    return &self->module.home;
}

fiber *block_wait(module_worker *module, thread_wait *wait) {
    worker *self = worker_of(module);
    block *all = &self->block;
    if (!all->on_fibers)
        start_fibers(all, module);
    unsigned index = module->thread / WARP_LANES, lane = 1U << module->thread % WARP_LANES;
    warp *own = &all->warps[index];
    all->waits[module->thread] = wait;
    if (wait->kind == WAIT_BARRIER) {
        if (all->arrived++ == 0)
            all->first_arrived = module->thread;
        else if (wait->order != all->waits[all->first_arrived]->order)
            return fail_divergent(self, wait);
        all->votes += (unsigned)wait->value;
    } else if (wait->kind == WAIT_END) {
        own->live &= ~lane;
        all->live_threads--;
    } else {
        *(wait->kind == WAIT_EXCHANGE   ? &own->exchanging
          : wait->kind == WAIT_CONVERGE ? &own->converging
                                        : &own->paused) |= lane;
    }
    return own->ready ? resume(self, index) : find_next(self, index);
}
