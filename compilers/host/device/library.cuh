/* The C and C++ library that a kernel has: printf, assert, the heap, clocks, and cached loads. */
#define YOKE_CALLED YOKE_UNCHECKED __attribute__((noinline))

extern "C" {
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
}

namespace __yoke {

[[noreturn]] YOKE_CALLED void stop(const char *place, const char *what) {
    fail(place, __builtin_return_address(0), what);
}

YOKE_CALLED void *allocate(size_t size) {
    void *memory = nullptr;
    if (!worker->services->allocate(worker, size, &memory))
        abandon();
    return memory;
}

YOKE_CALLED void release(void *memory) {
    worker->thread = thread_rank();
    if (!worker->services->release(worker, memory, __builtin_return_address(0)))
        abandon();
}

YOKE_RUNTIME unsigned long nanoseconds() {
    return worker->services->nanoseconds();
}

} // namespace __yoke

/* These have C++ linkage, so they are not the C library's. As on a GPU, printf returns the number
 * of its arguments. */
YOKE_CALLED __attribute__((format(printf, 1, 2))) int printf(const char *format, ...) {
    va_list values;
    __builtin_va_start(values, format);
    const int printed = __yoke::worker->services->print(__yoke::worker, format, &values);
    __builtin_va_end(values);
    if (!printed)
        __yoke::abandon();
    int count = 0;
    for (const char *at = format; *at; at++)
        if (*at == '%' && at[1] && *++at != '%')
            count++;
    return count;
}

YOKE_INLINE void *malloc(size_t size) {
    return __yoke::allocate(size);
}
YOKE_INLINE void free(void *memory) {
    __yoke::release(memory);
}
YOKE_INLINE clock_t clock() {
    return __yoke::nanoseconds();
}
YOKE_INLINE long long clock64() {
    return __yoke::nanoseconds();
}
[[noreturn]] YOKE_INLINE void __trap() {
    __yoke::stop(nullptr, "called __trap");
}
[[noreturn]] YOKE_INLINE void __brkpt() {
    __yoke::stop(nullptr, "called __brkpt");
}
YOKE_INLINE void __prof_trigger(int) {
}

YOKE_INLINE void *operator new(size_t size) {
    return malloc(size);
}
YOKE_INLINE void *operator new[](size_t size) {
    return malloc(size);
}
YOKE_INLINE void operator delete(void *memory) noexcept {
    free(memory);
}
YOKE_INLINE void operator delete[](void *memory) noexcept {
    free(memory);
}

/* What the C++ library would supply. A shared variable's destructor is empty, and never runs. */
YOKE_HOOK void __cxa_pure_virtual() {
    __yoke::fail(nullptr, __builtin_return_address(0), "called a pure virtual function");
}
extern "C" {
__attribute__((weak, visibility("hidden"))) void *__dso_handle;
}
YOKE_HOOK int __cxa_thread_atexit(void (*)(void *), void *, void *) noexcept {
    return 0;
}

/* Loads and stores with a hint for the GPU's caches. Those that pass a cache by are used to see
 * what another block wrote, so the optimiser must make them each time. */
#define YOKE_LOAD(name, barrier)                                                                   \
    template <class T> YOKE_INLINE T name(const T *address) {                                      \
        barrier;                                                                                   \
        return *address;                                                                           \
    }
#define YOKE_STORE(name)                                                                           \
    template <class T> YOKE_INLINE void name(T *address, __yoke::plain_t<T> value) {               \
        *address = value;                                                                          \
    }
YOKE_LOAD(__ldg, )
YOKE_LOAD(__ldca, )
YOKE_LOAD(__ldcs, )
YOKE_LOAD(__ldlu, )
YOKE_LOAD(__ldcg, asm volatile("" ::: "memory"))
YOKE_LOAD(__ldcv, asm volatile("" ::: "memory"))
YOKE_STORE(__stwb)
YOKE_STORE(__stcg)
YOKE_STORE(__stcs)
YOKE_STORE(__stwt)
