/* Warp functions. Each is one exchange, in which the lanes of a mask all learn each other's values,
 * and then some arithmetic on those. */
namespace __yoke {

YOKE_INLINE unsigned lane() {
    return thread_rank() % WARP_LANES;
}

/* Gives 0 for a lane that took no part. */
YOKE_RUNTIME unsigned long lane_value(wait_result exchanged, unsigned index) {
    return exchanged.mask >> index & 1 ? exchanged.worker->lane_values[index] : 0;
}

/* The lanes whose value is this one. */
YOKE_RUNTIME unsigned lanes_with(wait_result exchanged, unsigned long value) {
    unsigned lanes = 0;
    for (unsigned i = 0; i < WARP_LANES; i++)
        lanes |= unsigned(exchanged.worker->lane_values[i] == value) << i;
    return lanes & exchanged.mask;
}

template <class T> union word {
    unsigned long bits;
    T value;
};

template <class T> YOKE_INLINE unsigned long to_word(T value) {
    word<T> both = {0};
    both.value = value;
    return both.bits;
}

template <class T> YOKE_INLINE T from_word(unsigned long bits) {
    return word<T>{bits}.value;
}

YOKE_INLINE wait_result exchange(unsigned mask, unsigned long value) {
    return wait(WAIT_EXCHANGE, mask, value, 0, nullptr);
}

template <class T> YOKE_INLINE T shuffle(unsigned mask, T value, unsigned source) {
    return from_word<T>(lane_value(exchange(mask, to_word(value)), source));
}

/* The source lane of each kind of shuffle, within segments of `width` lanes. */
YOKE_INLINE unsigned lane_at(unsigned index, unsigned width) {
    return (lane() & -width) | (index & (width - 1));
}
YOKE_INLINE unsigned lane_below(unsigned delta, unsigned width) {
    const unsigned self = lane();
    return (self & (width - 1)) >= delta % WARP_LANES ? self - delta % WARP_LANES : self;
}
YOKE_INLINE unsigned lane_above(unsigned delta, unsigned width) {
    const unsigned self = lane(), source = self + delta % WARP_LANES;
    return source <= (self | (width - 1)) ? source : self;
}
YOKE_INLINE unsigned lane_across(unsigned flips, unsigned width) {
    const unsigned self = lane(), source = self ^ flips % WARP_LANES;
    return source <= (self | (width - 1)) ? source : self;
}

template <class T, class Operation>
YOKE_INLINE T reduce_lanes(unsigned mask, T value, Operation operation) {
    const wait_result all = exchange(mask, to_word(value));
    T result = from_word<T>(lane_value(all, __builtin_ctz(all.mask)));
    for (unsigned rest = all.mask & (all.mask - 1); rest; rest &= rest - 1)
        result = operation(result, from_word<T>(lane_value(all, __builtin_ctz(rest))));
    return result;
}

YOKE_INLINE unsigned active_mask(unsigned serial) {
    return wait(WAIT_CONVERGE, 0, 0, serial, nullptr).mask;
}

} // namespace __yoke

YOKE_INLINE void __syncwarp(unsigned mask = ~0U) {
    __yoke::exchange(mask, 0);
}
YOKE_INLINE unsigned __ballot_sync(unsigned mask, int vote) {
    return __yoke::lanes_with(__yoke::exchange(mask, vote != 0), 1);
}
YOKE_INLINE int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
YOKE_INLINE int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}
YOKE_INLINE int __uni_sync(unsigned mask, int vote) {
    return __yoke::lanes_with(__yoke::exchange(mask, vote != 0), vote == 0) == 0;
}

#define YOKE_SHUFFLE(name, T, Index, source)                                                       \
    template <int = 0> YOKE_INLINE T name(unsigned mask, T value, Index index, int width = 32) {   \
        return __yoke::shuffle(mask, value, __yoke::source(index, width));                         \
    }
#define YOKE_SHUFFLES(T)                                                                           \
    YOKE_SHUFFLE(__shfl_sync, T, int, lane_at)                                                     \
    YOKE_SHUFFLE(__shfl_up_sync, T, unsigned, lane_below)                                          \
    YOKE_SHUFFLE(__shfl_down_sync, T, unsigned, lane_above)                                        \
    YOKE_SHUFFLE(__shfl_xor_sync, T, int, lane_across)
#define YOKE_EXCHANGES(T)                                                                          \
    YOKE_SHUFFLES(T)                                                                               \
    template <int = 0> YOKE_INLINE unsigned __match_any_sync(unsigned mask, T value) {             \
        const unsigned long bits = __yoke::to_word(value);                                         \
        return __yoke::lanes_with(__yoke::exchange(mask, bits), bits);                             \
    }                                                                                              \
    template <int = 0> YOKE_INLINE unsigned __match_all_sync(unsigned mask, T value, int *same) {  \
        const unsigned long bits = __yoke::to_word(value);                                         \
        const __yoke::wait_result all = __yoke::exchange(mask, bits);                              \
        *same = __yoke::lanes_with(all, bits) == all.mask;                                         \
        return *same ? all.mask : 0;                                                               \
    }
YOKE_EXCHANGES(int)
YOKE_EXCHANGES(unsigned)
YOKE_EXCHANGES(long)
YOKE_EXCHANGES(unsigned long)
YOKE_EXCHANGES(long long)
YOKE_EXCHANGES(unsigned long long)
YOKE_EXCHANGES(float)
YOKE_EXCHANGES(double)

#define YOKE_REDUCE(name, T, As, operation)                                                        \
    template <int = 0> YOKE_INLINE T name(unsigned mask, T value) {                                \
        return __yoke::reduce_lanes(mask, (As)value, __yoke::operation);                           \
    }
YOKE_REDUCE(__reduce_add_sync, int, unsigned, add)
YOKE_REDUCE(__reduce_add_sync, unsigned, unsigned, add)
YOKE_REDUCE(__reduce_min_sync, int, int, least)
YOKE_REDUCE(__reduce_min_sync, unsigned, unsigned, least)
YOKE_REDUCE(__reduce_max_sync, int, int, greatest)
YOKE_REDUCE(__reduce_max_sync, unsigned, unsigned, greatest)
YOKE_REDUCE(__reduce_and_sync, unsigned, unsigned, bit_and)
YOKE_REDUCE(__reduce_or_sync, unsigned, unsigned, bit_or)
YOKE_REDUCE(__reduce_xor_sync, unsigned, unsigned, bit_xor)
