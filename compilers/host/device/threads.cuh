/* The built-in variables, barriers, and the loops that run a kernel's threads.
 *
 * A block starts as a plain loop over its threads. If a thread has to wait for others, the runtime
 * gives each later thread a fiber of its own, and the loop ends with that thread. In a kernel that
 * never waits, the compiler sees this, drops the test and is free to vectorise. */
#include "fibers.cuh"

/* The optimiser knows that no pointer of the user's reaches a static variable. */
#ifdef YOKE_LINKED
#define YOKE_PER_WORKER inline __thread
#else
#define YOKE_PER_WORKER static __thread
#endif

YOKE_PER_WORKER uint3 threadIdx, blockIdx;
YOKE_PER_WORKER dim3 blockDim(0, 0, 0), gridDim(0, 0, 0);
constexpr int warpSize = 32;

/* Field by field: an assignment of the whole would count as taking its address. */
#define YOKE_SET(variable, a, b, c) (variable.x = a, variable.y = b, variable.z = c)

namespace __yoke {

YOKE_PER_WORKER module_worker *worker;
YOKE_PER_WORKER void (*run_thread)(void *const *args);
YOKE_PER_WORKER bool on_fibers; /* a thread of this block has waited */
YOKE_PER_WORKER unsigned atomics_in_a_row;

/* Keeps the sanitizer's hooks out of a function, which then cannot be inlined in the user's. */
#define YOKE_UNCHECKED inline __attribute__((no_sanitize("thread")))
#ifdef YOKE_HOOKS
#define YOKE_RUNTIME YOKE_UNCHECKED __attribute__((noinline))
#define YOKE_CALLER __builtin_return_address(0)
#else
#define YOKE_RUNTIME YOKE_INLINE
#define YOKE_CALLER nullptr
#endif

[[noreturn]] YOKE_UNCHECKED void abandon() {
    fiber unused;
    switch_fiber(&unused, &worker->home);
    __builtin_unreachable();
}

/* The number of the running thread in its block. */
YOKE_RUNTIME unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

[[noreturn]] YOKE_UNCHECKED void fail(const char *place, const void *code, const char *what) {
    worker->thread = thread_rank();
    worker->services->fail(worker, place, code, what);
    abandon();
}

/* What a thread learns by waiting. */
struct wait_result {
    unsigned mask;
    const module_worker *worker;
};

YOKE_RUNTIME wait_result wait(wait_kind kind, unsigned mask, unsigned long value,
                              unsigned long order, const char *place) {
    module_worker *const self = worker;
    const unsigned x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
    if (!on_fibers) {
        on_fibers = true;
        self->thread = thread_rank();
    }
    thread_wait request;
    request.kind = kind;
    request.mask = mask;
    request.value = value;
    request.order = order;
    request.place = place;
    request.caller = YOKE_CALLER;
    switch_fiber(&request.resume, self->services->wait(self, &request));
    YOKE_SET(threadIdx, x, y, z);
    return {request.mask, self};
}

/* `serial` is the same for all threads at one barrier of the source, however the optimiser copies
 * or merges its code. */
YOKE_INLINE void barrier(const char *place, unsigned serial) {
    wait(WAIT_BARRIER, 0, 0, serial, place);
}

YOKE_RUNTIME unsigned last_votes() {
    return worker->votes;
}

YOKE_RUNTIME unsigned last_voters() {
    return worker->voters;
}

YOKE_INLINE int barrier_count(int vote, const char *place, unsigned serial) {
    wait(WAIT_BARRIER, 0, vote != 0, serial, place);
    return last_votes();
}

YOKE_INLINE int barrier_or(int vote, const char *place, unsigned serial) {
    return barrier_count(vote, place, serial) != 0;
}

YOKE_INLINE int barrier_and(int vote, const char *place, unsigned serial) {
    const unsigned votes = barrier_count(vote, place, serial);
    return votes == last_voters();
}

YOKE_RUNTIME void fence() {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

YOKE_INLINE void pause() {
    wait(WAIT_PAUSE, 0, 0, 0, nullptr);
}

/* Tells the sanitizer of an event, or of an access that its hooks do not see. */
#ifdef YOKE_SANITIZE
YOKE_UNCHECKED __attribute__((always_inline)) void
report_at(const volatile void *address, size_t size, unsigned kind, const void *code) {
    module_worker *const self = worker; /* NULL while the module's constructors run */
    if (self && !self->services->event(self, (const void *)address, size, kind, code))
        abandon();
}

YOKE_RUNTIME void report(const volatile void *address, size_t size, unsigned kind) {
    report_at(address, size, kind, YOKE_CALLER);
}
#else
YOKE_INLINE void report_at(const volatile void *, size_t, unsigned, const void *) {
}
YOKE_INLINE void report(const volatile void *, size_t, unsigned) {
}
#endif

/* ---- Shared memory: the compiler turns declarations into references to these ---- */

template <class T> struct element { typedef T type; };
template <class T, size_t N> struct element<T[N]> : element<T> {};
template <class T> struct element<T[]> : element<T> {};

YOKE_RUNTIME void *shared_memory(const char *name, size_t size, size_t element_size) {
#ifdef YOKE_SANITIZE
    void *memory = worker->services->place_shared(worker, name, size, element_size);
    if (!memory)
        abandon();
    return memory;
#else
    return worker->dynamic_shared;
#endif
}

template <class Reference> struct shared;
template <class T> struct shared<T &> {
    static YOKE_INLINE T &dynamic(const char *name) {
        return *(T *)shared_memory(name, 0, sizeof(typename element<T>::type));
    }
    static YOKE_INLINE T &fixed(const char *name) {
        return *(T *)shared_memory(name, sizeof(T), sizeof(typename element<T>::type));
    }
};

/* ---- Running blocks ---- */

/* The caller aligns each value for its type. */
template <class T> YOKE_UNCHECKED plain_t<T> argument(void *const *args, size_t index) {
    return *(plain_t<T> *)args[index];
}

template <size_t... I> struct indexes {};
template <size_t N, size_t... I> struct count_to : count_to<N - 1, N - 1, I...> {};
template <size_t... I> struct count_to<0, I...> : indexes<I...> {};

/* Calls `body` for each thread of the block, until one of them has had to wait. The mask tells the
 * optimiser that an index such as blockIdx.x * blockDim.x + threadIdx.x cannot wrap. */
template <class Body> YOKE_UNCHECKED __attribute__((always_inline)) void each_thread(Body body) {
    const unsigned width = ((worker->block[0] - 1) & (BLOCK_MAX_THREADS - 1)) + 1;
    const unsigned height = ((worker->block[1] - 1) & (BLOCK_MAX_THREADS - 1)) + 1;
    const unsigned depth = worker->block[2];
    blockDim.x = width;
    blockDim.y = height;
    on_fibers = false;
    for (unsigned z = 0; z < depth && !on_fibers; z++)
        for (unsigned y = 0; y < height && !on_fibers; y++) {
            threadIdx.y = y, threadIdx.z = z;
            for (unsigned x = 0; x < width && !on_fibers; x++) {
                threadIdx.x = x;
                atomics_in_a_row = 0;
                body();
            }
            /* This makes the stores in the loop dead, where they would stop the vectoriser. */
            threadIdx.x = atomics_in_a_row = 0;
        }
}

/* Calls `body` for each of the worker's blocks, and goes home. */
template <class Body>
[[noreturn]] YOKE_UNCHECKED __attribute__((always_inline)) void each_block(Body body) {
    module_worker *const self = worker;
    const unsigned long row = self->block_number / self->grid[0];
    unsigned x = self->block_number % self->grid[0];
    unsigned y = row % self->grid[1], z = row / self->grid[1];
    for (; self->block_number < self->end_block; self->block_number++) {
        body(x, y, z);
        if (on_fibers)
            wait(WAIT_END, 0, 0, 0, nullptr);
        if (++x == self->grid[0] && (x = 0, ++y == self->grid[1]))
            y = 0, z++;
    }
    abandon();
}

/* The code of every fiber but the first. */
[[noreturn]] YOKE_UNCHECKED void start_thread() {
    const unsigned row = worker->thread / blockDim.x;
    YOKE_SET(threadIdx, worker->thread % blockDim.x, row % blockDim.y, row / blockDim.y);
    atomics_in_a_row = 0;
    run_thread(worker->args);
    wait(WAIT_END, 0, 0, 0, nullptr);
    __builtin_unreachable();
}

struct call_thread {
    YOKE_UNCHECKED void operator()() const {
        worker->thread = thread_rank();
        run_thread(worker->args);
    }
};

struct call_block {
    YOKE_UNCHECKED void operator()(unsigned x, unsigned y, unsigned z) const {
        YOKE_SET(blockIdx, x, y, z);
        report(nullptr, 0, EVENT_BLOCK_START);
        each_thread(call_thread());
    }
};

/* The first fiber of a kernel that is called for each thread. */
[[noreturn]] YOKE_UNCHECKED void call_blocks() {
    each_block(call_block());
}

enum : unsigned { MAX_INLINED_GRID_X = 1 << 21, MAX_GRID_Y = 1 << 16 };

YOKE_UNCHECKED void enter(module_worker *self, void (*thread)(void *const *), void (*blocks)()) {
    worker = self;
    run_thread = thread;
    YOKE_SET(gridDim, self->grid[0], self->grid[1], self->grid[2]);
    YOKE_SET(blockDim, self->block[0], self->block[1], self->block[2]);
    self->thread_start = (const void *)start_thread;
    fiber first = {self->first_stack, nullptr,
                   (const void *)(self->grid[0] <= MAX_INLINED_GRID_X ? blocks : call_blocks)};
    switch_fiber(&self->home, &first);
    worker = nullptr;
}

template <auto Kernel, class Type = decltype(Kernel)> struct launcher;
template <auto Kernel, class... A> struct launcher<Kernel, void (*)(A...)> {
    /* Through a pointer that the optimiser cannot see into, so the kernel is not copied here. */
    template <size_t... I> static YOKE_UNCHECKED void call(void *const *args, indexes<I...>) {
        void (*kernel)(A...) = Kernel;
        asm("" : "+r"(kernel));
        kernel(argument<A>(args, I)...);
    }

    static YOKE_UNCHECKED void thread(void *const *args) {
        call(args, count_to<sizeof...(A)>());
    }

    [[noreturn]] static YOKE_INLINE void loop(const plain_t<A>... values) {
        each_block([&](unsigned x, unsigned y, unsigned z) {
            YOKE_SET(blockIdx, x & (MAX_INLINED_GRID_X - 1), y & (MAX_GRID_Y - 1), z);
            each_thread([&] { Kernel(A(values)...); });
        });
    }

    template <size_t... I> [[noreturn]] static YOKE_INLINE void unpack(indexes<I...>) {
        loop(argument<A>(worker->args, I)...);
    }

    /* The first fiber of a kernel that is inlined in the loop. */
    [[noreturn]] __attribute__((flatten)) static void inlined_blocks() {
        unpack(count_to<sizeof...(A)>());
    }

    template <bool Inlined> static YOKE_UNCHECKED void run(module_worker *self) {
        if constexpr (Inlined)
            enter(self, thread, inlined_blocks);
        else
            enter(self, thread, call_blocks);
    }
};
template <auto Kernel, class... A>
struct launcher<Kernel, void (*)(A...) noexcept> : launcher<Kernel, void (*)(A...)> {};

/* As module_kernel, with a type that makes it a constant. */
template <class Function> struct exported_kernel {
    Function function;
    void (*run)(module_worker *);
};

/* `Waits` says that the kernel is known to have a barrier, so that no loop would last. */
template <auto Kernel, bool Waits> constexpr exported_kernel<decltype(Kernel)> export_kernel() {
#ifdef YOKE_HOOKS
    return {Kernel, launcher<Kernel>::template run<false>};
#else
    return {Kernel, launcher<Kernel>::template run<!Waits>};
#endif
}

/* Gives an export its symbol. In the source, the word asm itself would be taken for PTX. */
#define __yoke_symbol asm

/* The argument of __launch_bounds__ that limits a block. */
constexpr unsigned first_of(long threads, long = 0, long = 0) {
    return threads;
}

/* The compiler puts a call in place of each asm statement. */
__attribute__((error("inline PTX (asm) cannot run on a CPU; put C++ that does the same under "
                     "#ifdef __YOKE_CPU__"))) void
inline_ptx();

} // namespace __yoke

YOKE_INLINE void __nanosleep(unsigned) {
    __yoke::pause();
}

YOKE_INLINE void __threadfence() {
    __yoke::fence();
    __yoke::report(nullptr, 0, __yoke::EVENT_FENCE);
}

YOKE_INLINE void __threadfence_system() {
    __threadfence();
}

YOKE_INLINE void __threadfence_block() {
    asm volatile("" ::: "memory");
    __yoke::report(nullptr, 0, __yoke::EVENT_FENCE);
}
