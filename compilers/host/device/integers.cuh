/* Intrinsics on integers, and on the bytes or halves that are packed in one. */
#define YOKE_BINARY(Result, name, T, result)                                                       \
    inline Result name(T x, T y) {                                                                 \
        return result;                                                                             \
    }

YOKE_UNARY(int, __clz, int, x ? __builtin_clz(x) : 32)
YOKE_UNARY(int, __clzll, long long, x ? __builtin_clzll(x) : 64)
YOKE_UNARY(int, __ffs, int, __builtin_ffs(x))
YOKE_UNARY(int, __ffsll, long long, __builtin_ffsll(x))
YOKE_UNARY(int, __popc, unsigned, __builtin_popcount(x))
YOKE_UNARY(int, __popcll, unsigned long long, __builtin_popcountll(x))

inline unsigned long long __brevll(unsigned long long x) {
    x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
    x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
    x = (x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4;
    return __builtin_bswap64(x);
}
YOKE_UNARY(unsigned, __brev, unsigned, __brevll(x) >> 32)

YOKE_BINARY(int, __mul24, int, unsigned(int(unsigned(x) << 8) >> 8) * (int(unsigned(y) << 8) >> 8))
YOKE_BINARY(unsigned, __umul24, unsigned, (x & 0xffffff) * (y & 0xffffff))
YOKE_BINARY(int, __mulhi, int, long(x) * y >> 32)
YOKE_BINARY(unsigned, __umulhi, unsigned, (unsigned long)x *y >> 32)
YOKE_BINARY(long long, __mul64hi, long long, __int128(x) * y >> 64)
YOKE_BINARY(unsigned long long, __umul64hi, unsigned long long, (unsigned __int128)x *y >> 64)
YOKE_BINARY(int, __hadd, int, (long(x) + y) >> 1)
YOKE_BINARY(int, __rhadd, int, (long(x) + y + 1) >> 1)
YOKE_BINARY(unsigned, __uhadd, unsigned, (long(x) + y) >> 1)
YOKE_BINARY(unsigned, __urhadd, unsigned, (long(x) + y + 1) >> 1)

inline unsigned __sad(int x, int y, unsigned z) {
    return abs(long(x) - y) + z;
}
inline unsigned __usad(unsigned x, unsigned y, unsigned z) {
    return abs(long(x) - y) + z;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const unsigned long bytes = (unsigned long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

#define YOKE_FUNNEL(name, result)                                                                  \
    inline unsigned name(unsigned low, unsigned high, unsigned shift) {                            \
        const unsigned long both = (unsigned long)high << 32 | low;                                \
        return result;                                                                             \
    }
YOKE_FUNNEL(__funnelshift_l, both << (shift & 31) >> 32)
YOKE_FUNNEL(__funnelshift_lc, both << min(shift, 32U) >> 32)
YOKE_FUNNEL(__funnelshift_r, both >> (shift & 31))
YOKE_FUNNEL(__funnelshift_rc, both >> min(shift, 32U))

/* The position of the nth set bit from `base`, upwards or, for a negative n, downwards. */
inline unsigned __fns(unsigned mask, unsigned base, int n) {
    if (n == 0)
        return mask >> base & 1 ? base : ~0U;
    for (int left = abs(n); base<32; base += n> 0 ? 1 : -1)
        if (mask >> base & 1 && --left == 0)
            return base;
    return ~0U;
}

/* ---- Packed bytes and halves ---- */

namespace __yoke {
template <class Part> inline int part_of(unsigned packed, unsigned index) {
    return Part(packed >> 8 * sizeof(Part) * index);
}

template <class Part> inline int saturate(int x) {
    return max(int(lowest<Part>), min(x, int(highest<Part>)));
}

/* Applies `operation` to each pair of parts, and packs the results. */
template <class Part, class Operation>
inline unsigned each_part(unsigned a, unsigned b, Operation operation) {
    constexpr unsigned bits = 8 * sizeof(Part);
    unsigned result = 0;
    for (unsigned i = 0; i < 32 / bits; i++)
        result |= (operation(part_of<Part>(a, i), part_of<Part>(b, i)) & ((1U << bits) - 1))
                  << bits * i;
    return result;
}

template <class Part> inline unsigned sum_of_differences(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        sum += abs(part_of<Part>(a, i) - part_of<Part>(b, i));
    return sum;
}

/* The dot product of the parts of `a` with as many bytes of `b`, from byte `first`. */
template <class Part, class Byte> inline unsigned dot(unsigned a, unsigned b, unsigned first) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        sum += part_of<Part>(a, i) * part_of<Byte>(b, first + i);
    return sum;
}
} // namespace __yoke

/* Templates, so that only those in use are compiled. */
#define YOKE_PACKED_AS(name, Type, second, result)                                                 \
    template <class Part = Type> unsigned name(unsigned a, unsigned b second) {                    \
        return __yoke::each_part<Part>(a, b, [](int x, int y) -> int { return result; });          \
    }
#define YOKE_PACKED(name, sign, second, result)                                                    \
    YOKE_PACKED_AS(name##2, sign short, second, result)                                            \
    YOKE_PACKED_AS(name##4, sign char, second, result)
#define YOKE_PACKED_BOTH(name, result)                                                             \
    YOKE_PACKED(name##s, signed, , result)                                                         \
    YOKE_PACKED(name##u, unsigned, , result)
#define YOKE_PACKED_ORDER(name, relation)                                                          \
    YOKE_PACKED_BOTH(__vcmp##name, -(x relation y))                                                \
    YOKE_PACKED_BOTH(__vset##name, x relation y)

YOKE_PACKED(__vabs, signed, = 0, abs(x))
YOKE_PACKED(__vabsss, signed, = 0, __yoke::saturate<Part>(abs(x)))
YOKE_PACKED(__vneg, signed, = 0, -x)
YOKE_PACKED(__vnegss, signed, = 0, __yoke::saturate<Part>(-x))
YOKE_PACKED(__vadd, unsigned, , x + y)
YOKE_PACKED(__vaddss, signed, , __yoke::saturate<Part>(x + y))
YOKE_PACKED(__vaddus, unsigned, , __yoke::saturate<Part>(x + y))
YOKE_PACKED(__vsub, unsigned, , x - y)
YOKE_PACKED(__vsubss, signed, , __yoke::saturate<Part>(x - y))
YOKE_PACKED(__vsubus, unsigned, , __yoke::saturate<Part>(x - y))
YOKE_PACKED(__vhaddu, unsigned, , (x + y) >> 1)
YOKE_PACKED(__vcmpeq, unsigned, , -(x == y))
YOKE_PACKED(__vcmpne, unsigned, , -(x != y))
YOKE_PACKED(__vseteq, unsigned, , x == y)
YOKE_PACKED(__vsetne, unsigned, , x != y)
YOKE_PACKED_BOTH(__vabsdiff, abs(x - y))
YOKE_PACKED_BOTH(__vavg, (x + y + (x + y >= 0)) >> 1)
YOKE_PACKED_BOTH(__vmax, max(x, y))
YOKE_PACKED_BOTH(__vmin, min(x, y))
YOKE_PACKED_ORDER(ge, >=)
YOKE_PACKED_ORDER(gt, >)
YOKE_PACKED_ORDER(le, <=)
YOKE_PACKED_ORDER(lt, <)
YOKE_BINARY(unsigned, __vsads2, unsigned, __yoke::sum_of_differences<short>(x, y))
YOKE_BINARY(unsigned, __vsads4, unsigned, __yoke::sum_of_differences<signed char>(x, y))
YOKE_BINARY(unsigned, __vsadu2, unsigned, __yoke::sum_of_differences<unsigned short>(x, y))
YOKE_BINARY(unsigned, __vsadu4, unsigned, __yoke::sum_of_differences<unsigned char>(x, y))

#define YOKE_DOT(name, Part, first, Signed, Unsigned)                                              \
    template <int = 0> int name(int a, int b, int c) {                                             \
        return __yoke::dot<signed Part, signed char>(a, b, first) + c;                             \
    }                                                                                              \
    template <int = 0> unsigned name(unsigned a, unsigned b, unsigned c) {                         \
        return __yoke::dot<unsigned Part, unsigned char>(a, b, first) + c;                         \
    }                                                                                              \
    template <class A = Signed> int name(Signed a, char4 b, int c) {                               \
        return name(__yoke::bits_as<int, A>(a), __yoke::bits_as<int>(b), c);                       \
    }                                                                                              \
    template <class A = Unsigned> unsigned name(Unsigned a, uchar4 b, unsigned c) {                \
        return name(__yoke::bits_as<unsigned, A>(a), __yoke::bits_as<unsigned>(b), c);             \
    }
YOKE_DOT(__dp4a, char, 0, char4, uchar4)
YOKE_DOT(__dp2a_lo, short, 0, short2, ushort2)
YOKE_DOT(__dp2a_hi, short, 2, short2, ushort2)

/* The functions for dynamic programming: `extreme` is min or max, and `both` its packed form. */
#define YOKE_OF_THREE(name, T, result)                                                             \
    template <int = 0> T name(T a, T b, T c) {                                                     \
        return result;                                                                             \
    }
#define YOKE_DYNAMIC(extreme, both, relation)                                                      \
    YOKE_OF_THREE(__vi##extreme##3_s32, int, extreme(extreme(a, b), c))                            \
    YOKE_OF_THREE(__vi##extreme##3_u32, unsigned, extreme(extreme(a, b), c))                       \
    YOKE_OF_THREE(__vi##extreme##3_s16x2, unsigned, both##s2(both##s2(a, b), c))                   \
    YOKE_OF_THREE(__vi##extreme##3_u16x2, unsigned, both##u2(both##u2(a, b), c))                   \
    YOKE_OF_THREE(__vi##extreme##3_s32_relu, int, max(extreme(extreme(a, b), c), 0))               \
    YOKE_OF_THREE(__vi##extreme##3_s16x2_relu, unsigned, __vmaxs2(both##s2(both##s2(a, b), c), 0)) \
    YOKE_OF_THREE(__viadd##extreme##_s32, int, extreme(int(unsigned(a) + b), c))                   \
    YOKE_OF_THREE(__viadd##extreme##_u32, unsigned, extreme(a + b, c))                             \
    YOKE_OF_THREE(__viadd##extreme##_s16x2, unsigned, both##s2(__vadd2(a, b), c))                  \
    YOKE_OF_THREE(__viadd##extreme##_u16x2, unsigned, both##u2(__vadd2(a, b), c))                  \
    YOKE_OF_THREE(__viadd##extreme##_s32_relu, int, max(extreme(int(unsigned(a) + b), c), 0))      \
    YOKE_OF_THREE(__viadd##extreme##_s16x2_relu, unsigned,                                         \
                  __vmaxs2(both##s2(__vadd2(a, b), c), 0))                                         \
    YOKE_BINARY(int, __vi##extreme##_s32_relu, int, max(extreme(x, y), 0))                         \
    YOKE_BINARY(unsigned, __vi##extreme##_s16x2_relu, unsigned, __vmaxs2(both##s2(x, y), 0))       \
    YOKE_WITH_VERDICT(__vib##extreme##_s32, int, extreme, relation)                                \
    YOKE_WITH_VERDICT(__vib##extreme##_u32, unsigned, extreme, relation)                           \
    YOKE_WITH_VERDICTS(__vib##extreme##_s16x2, short, both##s2, relation)                          \
    YOKE_WITH_VERDICTS(__vib##extreme##_u16x2, unsigned short, both##u2, relation)
#define YOKE_WITH_VERDICT(name, T, extreme, relation)                                              \
    YOKE_INLINE T name(T a, T b, bool *first) {                                                    \
        *first = a relation b;                                                                     \
        return extreme(a, b);                                                                      \
    }
#define YOKE_WITH_VERDICTS(name, Part, extreme, relation)                                          \
    YOKE_INLINE unsigned name(unsigned a, unsigned b, bool *high, bool *low) {                     \
        *high = (Part)(a >> 16) relation(Part)(b >> 16);                                           \
        *low = (Part)a relation(Part) b;                                                           \
        return extreme(a, b);                                                                      \
    }
YOKE_DYNAMIC(max, __vmax, >=)
YOKE_DYNAMIC(min, __vmin, <=)
