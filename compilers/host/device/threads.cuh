/* The built-in variables, the waits on which barriers and warp functions rest, and shared memory.
 */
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
