/* Atomic functions. Each scope, of the block, the device or the system, is the whole process. */
namespace __yoke {

/* A thread that makes this many atomic accesses may be waiting for another of its block. */
enum { ATOMICS_BEFORE_A_PAUSE = 1024 };

YOKE_RUNTIME bool is_spinning() {
    return ++atomics_in_a_row % ATOMICS_BEFORE_A_PAUSE == 0;
}

template <class T> YOKE_INLINE void before_atomic(T *address, event_kind kind) {
    if (__builtin_expect(is_spinning(), false))
        pause();
    report(address, sizeof(T), unsigned(kind) | EVENT_ALIGNED);
}

/* Stores change(old, value), and returns the old value. */
template <class T, class Change> YOKE_RUNTIME T swap_changed(T *address, T value, Change change) {
    T old, next;
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do
        next = change(old, value);
    while (
        !__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
    return old;
}

template <class T> YOKE_RUNTIME T fetch_add(T *address, T value) {
    return __atomic_fetch_add(address, value, __ATOMIC_ACQ_REL);
}

template <class T> YOKE_RUNTIME T compare_swap(T *address, T expected, T value) {
    __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_ACQ_REL,
                              __ATOMIC_ACQUIRE);
    return expected;
}

YOKE_OPERATION(replace, (T, T y), y)
YOKE_OPERATION(least, (T x, T y), y < x ? y : x)
YOKE_OPERATION(greatest, (T x, T y), y > x ? y : x)
YOKE_OPERATION(bit_and, (T x, T y), x &y)
YOKE_OPERATION(bit_or, (T x, T y), x | y)
YOKE_OPERATION(bit_xor, (T x, T y), x ^ y)
YOKE_OPERATION(increment, (T x, T limit), x >= limit ? 0 : x + 1)
YOKE_OPERATION(decrement, (T x, T limit), x == 0 || x > limit ? limit : x - 1)

} // namespace __yoke

#define YOKE_EACH_SCOPE(define, name, ...)                                                         \
    define(name, __VA_ARGS__) define(name##_block, __VA_ARGS__) define(name##_system, __VA_ARGS__)

#define YOKE_ATOMIC_AS(name, T, result)                                                            \
    template <int = 0> YOKE_INLINE T name(T *address, T value) {                                   \
        __yoke::before_atomic(address, __yoke::EVENT_ATOMIC_CHANGE);                               \
        return __yoke::result;                                                                     \
    }
#define YOKE_ATOMIC(name, T, change)                                                               \
    YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, name, T, swap_changed(address, value, __yoke::change))
#define YOKE_ATOMIC_INTEGERS(name, change)                                                         \
    YOKE_ATOMIC(name, int, change)                                                                 \
    YOKE_ATOMIC(name, unsigned, change)                                                            \
    YOKE_ATOMIC(name, long long, change)                                                           \
    YOKE_ATOMIC(name, unsigned long long, change)
#define YOKE_SWAP(name, T)                                                                         \
    template <int = 0> YOKE_INLINE T name(T *address, T value) {                                   \
        __yoke::before_atomic(address, __yoke::EVENT_ATOMIC_SWAP);                                 \
        return __yoke::swap_changed(address, value, __yoke::replace);                              \
    }
#define YOKE_COMPARE_SWAP(name, T)                                                                 \
    template <int = 0> YOKE_INLINE T name(T *address, T expected, T value) {                       \
        __yoke::before_atomic(address, __yoke::EVENT_COMPARE_SWAP);                                \
        return __yoke::compare_swap(address, expected, value);                                     \
    }

YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, atomicAdd, int, fetch_add(address, value))
YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, atomicAdd, unsigned, fetch_add(address, value))
YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, atomicAdd, unsigned long long, fetch_add(address, value))
YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, atomicSub, int, fetch_add(address, int(0U - value)))
YOKE_EACH_SCOPE(YOKE_ATOMIC_AS, atomicSub, unsigned, fetch_add(address, 0U - value))
YOKE_ATOMIC(atomicAdd, float, add)
YOKE_ATOMIC(atomicAdd, double, add)
YOKE_EACH_SCOPE(YOKE_SWAP, atomicExch, int)
YOKE_EACH_SCOPE(YOKE_SWAP, atomicExch, unsigned)
YOKE_EACH_SCOPE(YOKE_SWAP, atomicExch, unsigned long long)
YOKE_EACH_SCOPE(YOKE_SWAP, atomicExch, float)
YOKE_ATOMIC(atomicInc, unsigned, increment)
YOKE_ATOMIC(atomicDec, unsigned, decrement)
YOKE_ATOMIC_INTEGERS(atomicMin, least)
YOKE_ATOMIC_INTEGERS(atomicMax, greatest)
YOKE_ATOMIC_INTEGERS(atomicAnd, bit_and)
YOKE_ATOMIC_INTEGERS(atomicOr, bit_or)
YOKE_ATOMIC_INTEGERS(atomicXor, bit_xor)
YOKE_EACH_SCOPE(YOKE_COMPARE_SWAP, atomicCAS, int)
YOKE_EACH_SCOPE(YOKE_COMPARE_SWAP, atomicCAS, unsigned)
YOKE_EACH_SCOPE(YOKE_COMPARE_SWAP, atomicCAS, unsigned long long)
YOKE_COMPARE_SWAP(atomicCAS, unsigned short)

/* Each component is atomic by itself. */
template <int = 0> YOKE_INLINE float2 atomicAdd(float2 *address, float2 v) {
    return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y)};
}
template <int = 0> YOKE_INLINE float4 atomicAdd(float4 *address, float4 v) {
    return {atomicAdd(&address->x, v.x), atomicAdd(&address->y, v.y), atomicAdd(&address->z, v.z),
            atomicAdd(&address->w, v.w)};
}
