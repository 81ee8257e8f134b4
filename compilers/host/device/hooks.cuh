/* The functions that the compiler's sanitizers call. A module links none of their libraries.
 *
 * -fsanitize=thread puts a call before each memory access. A module has these calls for one of two
 * reasons: for yoke's sanitizer, or because its source uses `volatile`. Code that shares volatile
 * memory within a warp expects the lanes to move in step, so each such access first waits for the
 * warp's other lanes. */
#define YOKE_HOOK                                                                                  \
    extern "C" __attribute__((weak, used, noinline, no_sanitize("thread"), visibility("hidden")))

/* A processor would stop the whole process here. */
YOKE_HOOK void __ubsan_handle_divrem_overflow_abort(void *, void *, void *) {
    __yoke::fail(nullptr, __builtin_return_address(0), "divided an integer by zero");
}

YOKE_HOOK void __ubsan_handle_missing_return(void *) {
    __yoke::fail(nullptr, __builtin_return_address(0),
                 "reached the end of a function that must return a value");
}

#ifdef YOKE_HOOKS
namespace __yoke {
YOKE_UNCHECKED void keep_in_step(const void *code) {
    if (worker)
        wait(WAIT_CONVERGE, 0, 0, (unsigned long)code, nullptr);
}
} // namespace __yoke

#define YOKE_ACCESS_HOOK(name, size, kind)                                                         \
    YOKE_HOOK void __tsan_##name##size(void *address) {                                            \
        using namespace __yoke;                                                                    \
        if (((kind)&EVENT_KIND_MASK) >= EVENT_VOLATILE_READ)                                       \
            keep_in_step(YOKE_CALLER);                                                             \
        report_at(address, size, kind, YOKE_CALLER);                                               \
    }
#define YOKE_ACCESS_HOOKS(size)                                                                    \
    YOKE_ACCESS_HOOK(read, size, EVENT_READ | EVENT_ALIGNED)                                       \
    YOKE_ACCESS_HOOK(write, size, EVENT_WRITE | EVENT_ALIGNED)                                     \
    YOKE_ACCESS_HOOK(volatile_read, size, EVENT_VOLATILE_READ | EVENT_ALIGNED)                     \
    YOKE_ACCESS_HOOK(volatile_write, size, EVENT_VOLATILE_WRITE | EVENT_ALIGNED)                   \
    YOKE_UNALIGNED_HOOKS(size)
#ifdef __clang__
#define YOKE_UNALIGNED_HOOKS(size)                                                                 \
    YOKE_ACCESS_HOOK(unaligned_read, size, EVENT_READ)                                             \
    YOKE_ACCESS_HOOK(unaligned_write, size, EVENT_WRITE)                                           \
    YOKE_ACCESS_HOOK(unaligned_volatile_read, size, EVENT_VOLATILE_READ)                           \
    YOKE_ACCESS_HOOK(unaligned_volatile_write, size, EVENT_VOLATILE_WRITE)
#else
#define YOKE_UNALIGNED_HOOKS(size)
#endif

YOKE_ACCESS_HOOKS(1)
YOKE_ACCESS_HOOKS(2)
YOKE_ACCESS_HOOKS(4)
YOKE_ACCESS_HOOKS(8)
YOKE_ACCESS_HOOKS(16)

YOKE_HOOK void __tsan_read_range(void *address, long size) {
    __yoke::report_at(address, size, __yoke::EVENT_READ, YOKE_CALLER);
}

YOKE_HOOK void __tsan_write_range(void *address, long size) {
    __yoke::report_at(address, size, __yoke::EVENT_WRITE, YOKE_CALLER);
}

YOKE_HOOK void __tsan_init() {
}
YOKE_HOOK void __tsan_vptr_read(void *) {
}
YOKE_HOOK void __tsan_vptr_update(void *, void *) {
}

/* The link sends the module's calls of memcpy, memmove and memset here. */
extern "C" void *__real_memmove(void *, const void *, size_t);
extern "C" void *__real_memset(void *, int, size_t);

#define YOKE_COPY_HOOK(name)                                                                       \
    YOKE_HOOK void *name(void *to, const void *from, size_t size) {                                \
        __yoke::report_at(from, size, __yoke::EVENT_READ, YOKE_CALLER);                            \
        __yoke::report_at(to, size, __yoke::EVENT_WRITE, YOKE_CALLER);                             \
        return __real_memmove(to, from, size);                                                     \
    }
#define YOKE_FILL_HOOK(name)                                                                       \
    YOKE_HOOK void *name(void *to, int byte, size_t size) {                                        \
        __yoke::report_at(to, size, __yoke::EVENT_WRITE, YOKE_CALLER);                             \
        return __real_memset(to, byte, size);                                                      \
    }
YOKE_COPY_HOOK(__wrap_memcpy)
YOKE_COPY_HOOK(__wrap_memmove)
YOKE_COPY_HOOK(__tsan_memcpy)
YOKE_COPY_HOOK(__tsan_memmove)
YOKE_FILL_HOOK(__wrap_memset)
YOKE_FILL_HOOK(__tsan_memset)
#endif
