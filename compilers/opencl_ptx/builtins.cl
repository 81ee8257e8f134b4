/* The built-ins that libclc lacks, gets wrong or makes slow on CUDA. libclc has all the others.
 *
 * The text before this file defines USES_name for each built-in that the program calls, and
 * IF_USED(name, MACRO) is MACRO for those alone, which keeps a build short. Defining one overload
 * of a name hides clang's declarations of the others. */
#define SECOND(a, b, ...) b
#define PICK(...) SECOND(__VA_ARGS__)
#define NOTHING(...)
#define IF_USED(name, MACRO) PICK(USES_##name(MACRO), NOTHING, )

#define BUILTIN __attribute__((overloadable, always_inline))
#define HELPER static inline BUILTIN

/* ---- Work-items ---- */

/* opencl_range, which the entries pass as an array of words. */
typedef struct {
    uint is_padded, dims;
    ulong left[3], first_item[3], size[3], first_group[3], groups[3], offset[3];
} range;
#define RANGE ((const range *)words)
#define IN_RANGE(type) __attribute__((always_inline)) type

#define REGISTER(name, dim)                                                                        \
    (uint)(dim == 0   ? __nvvm_read_ptx_sreg_##name##_x()                                          \
           : dim == 1 ? __nvvm_read_ptx_sreg_##name##_y()                                          \
                      : __nvvm_read_ptx_sreg_##name##_z())

BUILTIN size_t get_local_id(uint dim) { return dim < 3 ? REGISTER(tid, dim) : 0; }
BUILTIN size_t get_local_size(uint dim) { return dim < 3 ? REGISTER(ntid, dim) : 1; }

IN_RANGE(uint) yoke_get_work_dim(const ulong *words) { return RANGE->dims; }
IN_RANGE(size_t) yoke_get_global_size(const ulong *words, uint dim) {
    return dim < 3 ? RANGE->size[dim] : 1;
}
IN_RANGE(size_t) yoke_get_global_offset(const ulong *words, uint dim) {
    return dim < 3 ? RANGE->offset[dim] : 0;
}
IN_RANGE(size_t) yoke_get_group_id(const ulong *words, uint dim) {
    return dim < 3 ? RANGE->first_group[dim] + REGISTER(ctaid, dim) : 0;
}
IN_RANGE(size_t) yoke_get_num_groups(const ulong *words, uint dim) {
    return dim < 3 ? RANGE->groups[dim] : 1;
}
#define IN_GRID(type, dim) ((type)REGISTER(ctaid, dim) * REGISTER(ntid, dim) + REGISTER(tid, dim))
IN_RANGE(size_t) yoke_get_global_id(const ulong *words, uint dim) {
    return dim < 3 ? RANGE->first_item[dim] + (dim ? IN_GRID(uint, dim) : IN_GRID(ulong, 0)) : 0;
}

/* Most launches pay for the first test alone. The others read the registers in assembly: shared with
 * the kernel's own reads, those would be spread over both branches, and wait for each other. */
#define READ(name) ({ uint value; __asm__ volatile("mov.u32 %0, %%" name ";" : "=r"(value)); value; })
#define IS_PAST(type, axis, dim)                                                                   \
    ((type)READ("ctaid." axis) * READ("ntid." axis) + READ("tid." axis) >= (type)RANGE->left[dim])
IN_RANGE(int) yoke_is_padding(const ulong *words) {
    if (__builtin_expect(!RANGE->is_padded, 1))
        return 0;
    if (RANGE->dims == 1)
        return IS_PAST(ulong, "x", 0);
    return IS_PAST(ulong, "x", 0) | IS_PAST(uint, "y", 1) | IS_PAST(uint, "z", 2);
}

/* ---- Barriers and fences ----
 * They are assembly because LLVM 14 and 15 move loads of __local variables across the intrinsic. */

BUILTIN void barrier(cl_mem_fence_flags flags) { __asm__ volatile("bar.sync 0;" ::: "memory"); }
BUILTIN void wait_group_events(int count, event_t *events) { barrier(CLK_LOCAL_MEM_FENCE); }

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    if (flags & CLK_GLOBAL_MEM_FENCE)
        __asm__ volatile("membar.gl;" ::: "memory");
    else
        __asm__ volatile("membar.cta;" ::: "memory");
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

/* ---- Vectors, one component at a time ---- */

#define WIDTHS(MACRO, ...)                                                                         \
    MACRO(2, __VA_ARGS__) MACRO(3, __VA_ARGS__) MACRO(4, __VA_ARGS__)                              \
    MACRO(8, __VA_ARGS__) MACRO(16, __VA_ARGS__)
#define EACH(n, type, component)                                                                   \
    type##n result;                                                                                \
    _Pragma("unroll") for (int i = 0; i < n; i++) result[i] = component;                           \
    return result;

#define VECTOR1(n, R, name, X) BUILTIN R##n name(X##n x) { EACH(n, R, name(x[i])) }
#define VECTOR2(n, R, name, X, Y)                                                                  \
    BUILTIN R##n name(X##n x, Y##n y) { EACH(n, R, name(x[i], y[i])) }
#define VECTOR3(n, T, name)                                                                        \
    BUILTIN T##n name(T##n x, T##n y, T##n z) { EACH(n, T, name(x[i], y[i], z[i])) }

/* A built-in of every width, from its value for the scalars x, y and z. */
#define DEFINE1(R, name, X, value) BUILTIN R name(X x) { return value; } WIDTHS(VECTOR1, R, name, X)
#define DEFINE2(R, name, X, Y, value)                                                              \
    BUILTIN R name(X x, Y y) { return value; } WIDTHS(VECTOR2, R, name, X, Y)
#define DEFINE3(T, name, value)                                                                    \
    BUILTIN T name(T x, T y, T z) { return value; } WIDTHS(VECTOR3, T, name)
#define UNARY(T, name, value) IF_USED(name, DEFINE1)(T, name, T, value)
#define BINARY(T, name, value) IF_USED(name, DEFINE2)(T, name, T, T, value)
#define TERNARY(T, name, value) IF_USED(name, DEFINE3)(T, name, value)

/* ---- Integers ---- */

/* libclc 15 lets signed numbers overflow in abs and abs_diff, and a newer LLVM makes use of that. */
#define INTEGER(T, U, bits)                                                                        \
    BINARY(T, rotate, __builtin_rotateleft##bits(x, y))                                            \
    IF_USED(abs, DEFINE1)(U, abs, T, x < 0 ? -(U)x : x)                                            \
    IF_USED(abs_diff, DEFINE2)(U, abs_diff, T, T, x > y ? (U)x - (U)y : (U)y - (U)x)               \
    TERNARY(T, mad_hi, (U)mul_hi(x, y) + (U)z)
INTEGER(char, uchar, 8)   INTEGER(uchar, uchar, 8)
INTEGER(short, ushort, 16) INTEGER(ushort, ushort, 16)
INTEGER(int, uint, 32)    INTEGER(uint, uint, 32)
INTEGER(long, ulong, 64)  INTEGER(ulong, ulong, 64)

BINARY(long, mul_hi, ({ __asm__("mul.hi.s64 %0, %0, %1;" : "+l"(x) : "l"(y)); x; }))
BINARY(ulong, mul_hi, ({ __asm__("mul.hi.u64 %0, %0, %1;" : "+l"(x) : "l"(y)); x; }))
TERNARY(long, mad_sat, ({
    ulong product = (ulong)x * (ulong)y, low = product + (ulong)z;
    long high;
    __asm__("mul.hi.s64 %0, %1, %2;" : "=l"(high) : "l"(x), "l"(y));
    high += (low < product) - (z < 0);
    high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}))
/* These are undefined past 24 bits, and the full product is the faster one. */
BINARY(int, mul24, (uint)x * (uint)y)
BINARY(uint, mul24, x * y)
TERNARY(int, mad24, (uint)x * (uint)y + (uint)z)
TERNARY(uint, mad24, x * y + z)

/* ---- Copies between global and local memory ----
 * libclc has none for 3-vectors, which move as 4-vectors, and scatters a 2-D group's accesses. */

#define COPY_ALL(AS, TO, FROM, to_stride, from_stride)                                             \
    uint x = get_local_size(0), xy = x * get_local_size(1);                                        \
    uint i = get_local_id(0) + x * get_local_id(1) + xy * get_local_id(2);                         \
    for (; i < count; i += xy * get_local_size(2))                                                 \
        ((TO AS *)to)[i * to_stride] = ((const FROM AS *)from)[i * from_stride];                   \
    return event;
#define COPY(T, AS, TO, FROM, ...)                                                                 \
    BUILTIN event_t async_work_group_copy(TO T *to, const FROM T *from, size_t count,              \
                                          event_t event) { COPY_ALL(AS, TO, FROM, 1, 1) }
#define STRIDED_COPY(T, AS, TO, FROM, ...)                                                         \
    BUILTIN event_t async_work_group_strided_copy(TO T *to, const FROM T *from, size_t count,      \
                                                  size_t stride, event_t event) {                  \
        COPY_ALL(AS, TO, FROM, __VA_ARGS__)                                                        \
    }
#define PREFETCH(T, ...) BUILTIN void prefetch(const global T *from, size_t count) {}
#define SHAPES(MACRO, T, ...)                                                                      \
    MACRO(T, T, __VA_ARGS__) MACRO(T##2, T##2, __VA_ARGS__) MACRO(T##3, T##4, __VA_ARGS__)         \
    MACRO(T##4, T##4, __VA_ARGS__) MACRO(T##8, T##8, __VA_ARGS__) MACRO(T##16, T##16, __VA_ARGS__)
#define SIGNS(MACRO, T, ...) SHAPES(MACRO, T, __VA_ARGS__) SHAPES(MACRO, u##T, __VA_ARGS__)
#define TYPES(MACRO, ...)                                                                          \
    SIGNS(MACRO, char, __VA_ARGS__) SIGNS(MACRO, short, __VA_ARGS__) SIGNS(MACRO, int, __VA_ARGS__) \
    SIGNS(MACRO, long, __VA_ARGS__) SHAPES(MACRO, float, __VA_ARGS__)                              \
    SHAPES(MACRO, double, __VA_ARGS__)
#define BOTH_WAYS(MACRO)                                                                           \
    TYPES(MACRO, local, global, 1, stride) TYPES(MACRO, global, local, stride, 1)
IF_USED(async_work_group_copy, BOTH_WAYS)(COPY)
IF_USED(async_work_group_strided_copy, BOTH_WAYS)(STRIDED_COPY)
IF_USED(prefetch, TYPES)(PREFETCH)

/* ---- 64-bit atomics ---- */

#define ATOMIC(S, T, name, value, ...) BUILTIN T name(volatile S T *p, ##__VA_ARGS__) { return value; }
#define ATOMIC_WITH(S, T, name, ...) IF_USED(name, ATOMIC)(S, T, name, __VA_ARGS__)
/* `r` is the kind of register that holds x. */
#define ATOM(operation, r)                                                                         \
    ({ __asm__ volatile("atom." operation " %0, [%1], %0;" : "+" r(x) : "l"(p) : "memory"); x; })
#define ATOMICS(S, T, space, ptx)                                                                  \
    ATOMIC_WITH(S, T, atom_add, __sync_fetch_and_add(p, x), T x)                                   \
    ATOMIC_WITH(S, T, atom_sub, __sync_fetch_and_add(p, -(ulong)x), T x)                           \
    ATOMIC_WITH(S, T, atom_inc, __sync_fetch_and_add(p, 1))                                        \
    ATOMIC_WITH(S, T, atom_dec, __sync_fetch_and_add(p, -1))                                       \
    ATOMIC_WITH(S, T, atom_and, __sync_fetch_and_and(p, x), T x)                                   \
    ATOMIC_WITH(S, T, atom_or, __sync_fetch_and_or(p, x), T x)                                     \
    ATOMIC_WITH(S, T, atom_xor, __sync_fetch_and_xor(p, x), T x)                                   \
    ATOMIC_WITH(S, T, atom_min, ATOM(space ".min." ptx, "l"), T x)                                 \
    ATOMIC_WITH(S, T, atom_max, ATOM(space ".max." ptx, "l"), T x)                                 \
    ATOMIC_WITH(S, T, atom_xchg, __sync_lock_test_and_set(p, x), T x)                              \
    ATOMIC_WITH(S, T, atom_cmpxchg, __sync_val_compare_and_swap(p, old, x), T old, T x)
ATOMICS(global, long, "global", "s64") ATOMICS(global, ulong, "global", "u64")
ATOMICS(local, long, "shared", "s64")  ATOMICS(local, ulong, "shared", "u64")

/* ---- The atomics of OpenCL C 3.0 ----
 * Every scope is taken as the device's, and every order but relaxed as a fence on both sides. */

#if __OPENCL_C_VERSION__ >= 300
HELPER void order_memory(memory_order order) {
    if (order != memory_order_relaxed)
        mem_fence(CLK_GLOBAL_MEM_FENCE);
}
BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope s) {
    order_memory(order);
}
#define LIST(...) __VA_ARGS__
#define FENCED(R, value) order_memory(order); R result = value; order_memory(order); return result;
#define IMPLICIT(R, name, params, value)                                                           \
    BUILTIN R name params { memory_order order = memory_order_seq_cst; FENCED(R, value) }
#define EXPLICIT(R, name, params, value, ...)                                                      \
    BUILTIN R name(LIST params, memory_order order, ##__VA_ARGS__) { FENCED(R, value) }            \
    BUILTIN R name(LIST params, memory_order order, ##__VA_ARGS__, memory_scope scope) {           \
        FENCED(R, value)                                                                           \
    }
#define ORDERED(R, name, params, value, ...)                                                       \
    IF_USED(name, IMPLICIT)(R, name, params, value)                                                \
    IF_USED(name##_explicit, EXPLICIT)(R, name##_explicit, params, value, ##__VA_ARGS__)

#define COMPARE(S, T, U, E, name)                                                                  \
    ORDERED(bool, name, (volatile S atomic_##T *p, E T *expected, T x), ({                         \
        U old = as_##U(*expected);                                                                 \
        U found = __sync_val_compare_and_swap((volatile S U *)p, old, as_##U(x));                  \
        if (found != old) *expected = as_##T(found);                                               \
        found == old; }), memory_order on_failure)
#define COMPARES(S, T, U, E)                                                                       \
    COMPARE(S, T, U, E, atomic_compare_exchange_strong)                                            \
    COMPARE(S, T, U, E, atomic_compare_exchange_weak)
#define STORES(S, T)                                                                               \
    BUILTIN void atomic_store_explicit(volatile S atomic_##T *p, T x, memory_order order) {        \
        order_memory(order);                                                                       \
        *(volatile S T *)p = x;                                                                    \
        order_memory(order);                                                                       \
    }                                                                                              \
    BUILTIN void atomic_store_explicit(volatile S atomic_##T *p, T x, memory_order order,          \
                                       memory_scope scope) { atomic_store_explicit(p, x, order); } \
    BUILTIN void atomic_store(volatile S atomic_##T *p, T x) {                                     \
        atomic_store_explicit(p, x, memory_order_seq_cst);                                         \
    }                                                                                              \
    BUILTIN void atomic_init(volatile S atomic_##T *p, T x) { *(volatile S T *)p = x; }
#define UPDATE(S, T, name, value) ORDERED(T, name, (volatile S atomic_##T *p, T x), value)
#define OF_ANY(S, space, T, U, bits, r)                                                            \
    STORES(S, T) ORDERED(T, atomic_load, (volatile S atomic_##T *p), *(volatile S T *)p)           \
    UPDATE(S, T, atomic_exchange, ATOM(space ".exch.b" bits, r))                                   \
    COMPARES(S, T, U, private) COMPARES(S, T, U, local) COMPARES(S, T, U, global)
#define OF_INTEGER(S, space, T, U, bits, r, sign)                                                  \
    OF_ANY(S, space, T, U, bits, r)                                                                \
    UPDATE(S, T, atomic_fetch_add, ATOM(space ".add.u" bits, r))                                   \
    UPDATE(S, T, atomic_fetch_sub, (x = -(U)x, ATOM(space ".add.u" bits, r)))                      \
    UPDATE(S, T, atomic_fetch_and, ATOM(space ".and.b" bits, r))                                   \
    UPDATE(S, T, atomic_fetch_or, ATOM(space ".or.b" bits, r))                                     \
    UPDATE(S, T, atomic_fetch_xor, ATOM(space ".xor.b" bits, r))                                   \
    UPDATE(S, T, atomic_fetch_min, ATOM(space ".min." sign bits, r))                               \
    UPDATE(S, T, atomic_fetch_max, ATOM(space ".max." sign bits, r))
#define OF_ALL(...)                                                                                \
    OF_INTEGER(__VA_ARGS__, int, uint, "32", "r", "s")                                             \
    OF_INTEGER(__VA_ARGS__, uint, uint, "32", "r", "u")                                            \
    OF_INTEGER(__VA_ARGS__, long, ulong, "64", "l", "s")                                           \
    OF_INTEGER(__VA_ARGS__, ulong, ulong, "64", "l", "u")                                          \
    OF_ANY(__VA_ARGS__, float, uint, "32", "f") OF_ANY(__VA_ARGS__, double, ulong, "64", "d")
OF_ALL(global, "global") OF_ALL(local, "shared")
#endif

/* ---- Conversions that saturate or round ----
 * libclc's go wrong at NaN and at the ends of each range. PTX has an instruction for each. */

#define CONVERT1(name, R, X, scalar) BUILTIN R name(X x) { return scalar(x); }
#define CONVERTN(name, R, X, scalar, n) BUILTIN R##n name(X##n x) { EACH(n, R, scalar(x[i])) }
#define CONVERT_NAMED(name, MACRO, ...) IF_USED(name, MACRO)(name, __VA_ARGS__)
#define CONVERT_WIDTH(n, R, suffix, ...)                                                           \
    CONVERT_NAMED(convert_##R##n##suffix, CONVERTN, R, __VA_ARGS__, n)
#define CONVERT(R, suffix, X, scalar)                                                              \
    CONVERT_NAMED(convert_##R##suffix, CONVERT1, R, X, scalar)                                     \
    WIDTHS(CONVERT_WIDTH, R, suffix, X, scalar)
#define CVT(name, R, X, instruction, out, in)                                                      \
    HELPER R name(X x) {                                                                           \
        R result;                                                                                  \
        __asm__("cvt." instruction " %0, %1;" : "=" out(result) : in(x));                          \
        return x == x || (R)0.5f ? result : 0;                                                     \
    }

/* `wide` is the type of the PTX register that takes the result. */
#define SATURATE_AS(R, suffix, mode, ptx, wide, out)                                               \
    CVT(to_##R##suffix, wide, float, mode "." ptx ".f32", out, "f")                                \
    CVT(to_##R##suffix, wide, double, mode "." ptx ".f64", out, "d")                               \
    CONVERT(R, suffix, float, to_##R##suffix) CONVERT(R, suffix, double, to_##R##suffix)
#define SATURATE(R, ...)                                                                           \
    SATURATE_AS(R, _sat, "rzi", __VA_ARGS__) SATURATE_AS(R, _sat_rtz, "rzi", __VA_ARGS__)          \
    SATURATE_AS(R, _sat_rte, "rni", __VA_ARGS__) SATURATE_AS(R, _sat_rtp, "rpi", __VA_ARGS__)      \
    SATURATE_AS(R, _sat_rtn, "rmi", __VA_ARGS__)
SATURATE(char, "s8", int, "r")   SATURATE(uchar, "u8", uint, "r")
SATURATE(short, "s16", int, "r") SATURATE(ushort, "u16", uint, "r")
SATURATE(int, "s32", int, "r")   SATURATE(uint, "u32", uint, "r")
SATURATE(long, "s64", long, "l") SATURATE(ulong, "u64", ulong, "l")

#define ROUND_AS(R, suffix, mode, X, types, out, in)                                               \
    CVT(to_##R##suffix, R, X, mode "." types, out, in) CONVERT(R, suffix, X, to_##R##suffix)
#define ROUND(R, ...)                                                                              \
    ROUND_AS(R, _rtz, "rz", __VA_ARGS__) ROUND_AS(R, _rtp, "rp", __VA_ARGS__)                      \
    ROUND_AS(R, _rtn, "rm", __VA_ARGS__)
ROUND(float, int, "f32.s32", "f", "r")   ROUND(float, uint, "f32.u32", "f", "r")
ROUND(float, long, "f32.s64", "f", "l")  ROUND(float, ulong, "f32.u64", "f", "l")
ROUND(double, long, "f64.s64", "d", "l") ROUND(double, ulong, "f64.u64", "d", "l")
ROUND(float, double, "f32.f64", "f", "d")

/* libclc rounds the smallest numbers to a half of 0 whatever the mode. */
#define STORE_HALVES(name, n, step, T, S, scalar)                                                  \
    BUILTIN void name(T##n x, size_t at, S half *to) {                                             \
        _Pragma("unroll") for (int i = 0; i < n; i++)                                              \
            ((S ushort *)to)[at * step + i] = scalar(x[i]);                                        \
    }
#define STORE_HALF(name, T, S, scalar)                                                             \
    BUILTIN void name(T x, size_t at, S half *to) { ((S ushort *)to)[at] = scalar(x); }
#define STORE_NAMED(name, MACRO, ...) IF_USED(name, MACRO)(name, __VA_ARGS__)
#define STORE_WIDTH(n, suffix, ...)                                                                \
    STORE_NAMED(vstore_half##n##suffix, STORE_HALVES, n, n, __VA_ARGS__)                           \
    STORE_NAMED(vstorea_half##n##suffix, STORE_HALVES, n, (n + (n == 3)), __VA_ARGS__)
#define STORE_IN(suffix, ...)                                                                      \
    STORE_NAMED(vstore_half##suffix, STORE_HALF, __VA_ARGS__)                                      \
    WIDTHS(STORE_WIDTH, suffix, __VA_ARGS__)
#define STORE_AS(suffix, mode, T, ptx, in)                                                         \
    HELPER ushort to_half##suffix(T x) {                                                           \
        ushort bits;                                                                               \
        __asm__("cvt." mode ".f16." ptx " %0, %1;" : "=h"(bits) : in(x));                          \
        return bits;                                                                               \
    }                                                                                              \
    STORE_IN(suffix, T, private, to_half##suffix) STORE_IN(suffix, T, local, to_half##suffix)      \
    STORE_IN(suffix, T, global, to_half##suffix)
#define STORE(...)                                                                                 \
    STORE_AS(_rte, "rn", __VA_ARGS__) STORE_AS(_rtz, "rz", __VA_ARGS__)                            \
    STORE_AS(_rtp, "rp", __VA_ARGS__) STORE_AS(_rtn, "rm", __VA_ARGS__)
STORE(float, "f32", "f") STORE(double, "f64", "d")

/* ---- Maths that the hardware has ---- */

#define EXP2(x) __nvvm_ex2_approx_f(x)
#define LOG2(x) __nvvm_lg2_approx_f(x)
#define SIN(x) __nvvm_sin_approx_f(x)
#define COS(x) __nvvm_cos_approx_f(x)
#define DIVIDE(x, y) __nvvm_div_approx_f(x, y)

#define NATIVE(prefix)                                                                             \
    UNARY(float, prefix##exp, EXP2(x * M_LOG2E_F))                                                 \
    UNARY(float, prefix##exp2, EXP2(x))                                                            \
    UNARY(float, prefix##exp10, EXP2(x * (M_LN10_F * M_LOG2E_F)))                                  \
    UNARY(float, prefix##log, LOG2(x) * M_LN2_F)                                                   \
    UNARY(float, prefix##log2, LOG2(x))                                                            \
    UNARY(float, prefix##log10, LOG2(x) * (M_LN2_F * M_LOG10E_F))                                  \
    UNARY(float, prefix##sin, SIN(x))                                                              \
    UNARY(float, prefix##cos, COS(x))                                                              \
    UNARY(float, prefix##tan, DIVIDE(SIN(x), COS(x)))                                              \
    BINARY(float, prefix##powr, EXP2(y * LOG2(x)))
NATIVE(native_)
UNARY(float, native_sqrt, __nvvm_sqrt_approx_f(x))
UNARY(float, native_rsqrt, __nvvm_rsqrt_approx_f(x))
UNARY(float, native_recip, DIVIDE(1.0f, x))
BINARY(float, native_divide, DIVIDE(x, y))
UNARY(float, rsqrt, __nvvm_rsqrt_approx_f(x))
UNARY(float, half_rsqrt, __nvvm_rsqrt_approx_f(x))
UNARY(float, half_sqrt, __nvvm_sqrt_approx_f(x))
TERNARY(float, fma, __builtin_fmaf(x, y, z))
TERNARY(double, fma, __builtin_fma(x, y, z))
TERNARY(float, mad, __builtin_fmaf(x, y, z))
TERNARY(double, mad, __builtin_fma(x, y, z))

#define SMOOTHSTEP(n, T)                                                                           \
    BUILTIN T##n smoothstep(T low, T high, T##n x) {                                               \
        T##n t = clamp((x - low) / (high - low), (T)0, (T)1);                                      \
        return t * t * (3 - 2 * t);                                                                \
    }
IF_USED(smoothstep, WIDTHS)(SMOOTHSTEP, double)

/* libclc's FP_ILOGBNAN is not clang's. */
#define ILOGB(T)                                                                                   \
    IF_USED(ilogb, DEFINE1)(int, ilogb, T, x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN             \
                                           : isinf(x) ? INT_MAX : (int)PRECISE_##T(logb, x))

/* ---- Maths from libdevice, or else from libclc ---- */

#define POWR(pow)                                                                                  \
    (x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y))     \
         ? NAN : pow(fabs(x), y))

#ifdef HAVE_LIBDEVICE
#define PRECISE_float(name, ...) __nv_##name##f(__VA_ARGS__)
#define PRECISE_double(name, ...) __nv_##name(__VA_ARGS__)

#define DOUBLE1(name)                                                                              \
    float __nv_##name##f(float);                                                                   \
    double __nv_##name(double);                                                                    \
    UNARY(double, name, __nv_##name(x))
#define BOTH1(name) DOUBLE1(name) UNARY(float, name, __nv_##name##f(x))
#define BOTH2(name, float_y, double_y)                                                             \
    float __nv_##name##f(float, float_y);                                                          \
    double __nv_##name(double, double_y);                                                          \
    IF_USED(name, DEFINE2)(float, name, float, float_y, __nv_##name##f(x, y))                      \
    IF_USED(name, DEFINE2)(double, name, double, double_y, __nv_##name(x, y))

BOTH1(acos) BOTH1(acosh) BOTH1(asin) BOTH1(asinh) BOTH1(atan) BOTH1(atanh) BOTH1(cbrt)
BOTH1(cosh) BOTH1(cospi) BOTH1(erf) BOTH1(erfc) BOTH1(expm1) BOTH1(lgamma) BOTH1(log1p)
BOTH1(logb) BOTH1(sinh) BOTH1(sinpi) BOTH1(tanh) DOUBLE1(tgamma) DOUBLE1(rsqrt)
BOTH2(atan2, float, double) BOTH2(fmod, float, double)
BOTH2(nextafter, float, double) BOTH2(pow, float, double) BOTH2(remainder, float, double)
BOTH2(ldexp, int, int)

/* LLVM makes libdevice's rounding to even a rounding away from zero, which matters only here. */
UNARY(float, tgamma, x == 0.5f ? 1.77245385f : x == -0.5f ? -3.5449077f : __nv_tgammaf(x))

/* libdevice's can round the largest number up to infinity. */
float __nv_hypotf(float, float);
double __nv_hypot(double, double);
BINARY(float, hypot, __nv_hypotf(x, y))
BINARY(double, hypot, fmin(__nv_hypot(x, y), fabs(x) + fabs(y)))

/* libclc's take a denormal float for 0, and libdevice's quotient has 3 bits where OpenCL's has 7. */
double double_rootn(double, int) __asm__("_Z5rootndi");
IF_USED(rootn, DEFINE2)(float, rootn, float, int, (float)double_rootn(x, y))
#define REMQUO_VECTOR(n, S)                                                                        \
    BUILTIN float##n remquo(float##n x, float##n y, S int##n *quotient) {                          \
        float##n rests;                                                                            \
        int##n all;                                                                                \
        _Pragma("unroll") for (int i = 0; i < n; i++) {                                            \
            int each;                                                                              \
            rests[i] = remquo(x[i], y[i], &each);                                                  \
            all[i] = each;                                                                         \
        }                                                                                          \
        *quotient = all;                                                                           \
        return rests;                                                                              \
    }
#define REMQUO_IN(S)                                                                               \
    BUILTIN float remquo(float x, float y, S int *quotient) {                                      \
        float rest = __nv_remainderf(x, y);                                                        \
        float whole = __builtin_rintf(__nv_fmodf(x, 128 * y) / y - rest / y);                      \
        *quotient = isnan(whole) ? 0 : (int)whole % 128;                                           \
        return rest;                                                                               \
    }                                                                                              \
    WIDTHS(REMQUO_VECTOR, S)
#define REMQUO() REMQUO_IN(private) REMQUO_IN(local) REMQUO_IN(global)
IF_USED(remquo, REMQUO)()

BINARY(double, powr, POWR(__nv_pow))

#ifdef FAST_MATHS
#define RELAXABLE DOUBLE1
#else
#define RELAXABLE BOTH1
BINARY(float, powr, POWR(__nv_powf))
#endif
RELAXABLE(exp) RELAXABLE(exp2) RELAXABLE(exp10) RELAXABLE(log) RELAXABLE(log2) RELAXABLE(log10)
RELAXABLE(sin) RELAXABLE(cos) RELAXABLE(tan)

void __nv_sincosf(float, float *, float *);
void __nv_sincos(double, double *, double *);
#define SINCOS_float __nv_sincosf
#define SINCOS_double __nv_sincos
#else
#define PRECISE_float(name, ...) name(__VA_ARGS__)
#define PRECISE_double PRECISE_float

#include "doubles.cl"

#define OF_ANGLE(name, value)                                                                      \
    UNARY(double, name, ({ double s, c; SINCOS_double(x, &s, &c); value; }))
BUILTIN float sin(float), cos(float), tan(float);
OF_ANGLE(sin, s) OF_ANGLE(cos, c) OF_ANGLE(tan, s / c)

UNARY(double, sinh, copysign(hyperbolic(x, true), x))
UNARY(double, cosh, hyperbolic(x, false))

/* libclc's makes a number of NaN. Only the last of these steps can round. */
HELPER double scaled(double x, int n) {
    n = clamp(n, -2900, 2900);
    for (; n > 1023; n -= 1023) x *= 0x1p1023;
    for (; n < -1022; n += 969) x *= 0x1p-969;
    return x * as_double((long)(n + 1023) << 52);
}
IF_USED(ldexp, DEFINE2)(double, ldexp, double, int, scaled(x, y))

UNARY(double, tgamma, gamma(x))
UNARY(float, tgamma, gamma(x))

/* The logarithm as a sum of two doubles. x is 2^k (1 + f), with 1 + f between the square roots of
 * 1/2 and 2, and log(1 + f) is 2 (s + s^3 / 3 + ...). Each `_low` is what its partner lacks. */
#define FMA __builtin_fma
HELPER double2 long_log(double x) {
    if (!(x > 0) || __builtin_isinf(x))
        return (double2)(x == 0 ? -INFINITY : x < 0 ? NAN : x, 0);
    long bits = as_long(x < 0x1p-1022 ? x * 0x1p54 : x), shift = (bits - as_long(M_SQRT1_2)) >> 52;
    double k = shift - (x < 0x1p-1022 ? 54 : 0), f = as_double(bits - (shift << 52)) - 1;
    double d = 2 + f, s = f / d, s_low = (FMA(-s, d, f) - s * (f - (d - 2))) / d;
    double square = s * s, square_low = FMA(s, s, -square) + 2 * s * s_low;
    double cube = s * square, cube_low = FMA(s, square, -cube) + s * square_low + s_low * square;
    double series = 0;
    _Pragma("unroll") for (int n = 25; n > 3; n -= 2) series = square * (series + 2.0 / n);
    double term = cube / 1.5, term_low = (FMA(-term, 1.5, cube) + cube_low) / 1.5 + cube * series;
    double part = 2 * s + term, part_low = term - (part - 2 * s) + term_low + 2 * s_low;
    double whole = k * 0x1.62e42feep-1, sum = whole + part;
    double sum_low = part - (sum - whole) + part_low + k * 0x1.a39ef35793c76p-33;
    return (double2)(sum + sum_low, sum_low - (sum + sum_low - sum));
}

/* libclc 22's can give infinity where the result is far too small for a double. */
HELPER double power(double x, double y) {
    if (y == 0 || x == 1 || (x == -1 && isinf(y)))
        return 1;
    if (x < 0 && isfinite(x) && y != floor(y))
        return NAN;
    double2 log_x = long_log(fabs(x));
    double product = y * log_x.x, size = exp(product);
    if (size > 0 && isfinite(size))
        size = FMA(size, FMA(y, log_x.x, -product) + y * log_x.y, size);
    return y == floor(y) && y / 2 != floor(y / 2) ? copysign(size, x) : size;
}
BINARY(double, pow, power(x, y))
BINARY(double, powr, POWR(power))
IF_USED(pown, DEFINE2)(double, pown, double, int, power(x, y))

/* Stand-ins for the functions of libdevice that libclc calls from its version 22 on. */
double __nv_sqrt(double x) { return __builtin_sqrt(x); }
double __nv_rsqrt(double x) { return 1 / __builtin_sqrt(x); }
int __nv_isinfd(double x) { return __builtin_isinf(x); }
double __nv_log(double x) { return long_log(x).x; }
double __nv_sinpi(double x) {
    double turn = x - 2 * __builtin_rint(x / 2), a = __builtin_fabs(turn), s, c;
    a = __builtin_fmin(a, 1 - a);
    SINCOS_double(M_PI * (a > 0.25 ? 0.5 - a : a), &s, &c);
    return a == 0 ? 0 * x : __builtin_copysign(a > 0.25 ? c : s, turn);
}
float __nv_sqrtf(float x) { return __builtin_sqrtf(x); }
float __nv_rsqrtf(float x) { return __nvvm_rsqrt_approx_f(x); }
int __nv_isinff(float x) { return __builtin_isinf(x); }
float __nv_logf(float x) { return __nv_log(x); }
float __nv_sinpif(float x) { return __nv_sinpi(x); }
#endif

#define SINCOS_VECTOR(n, T, S)                                                                     \
    BUILTIN T##n sincos(T##n x, S T##n *cosine) {                                                  \
        T##n sines, cosines;                                                                       \
        _Pragma("unroll") for (int i = 0; i < n; i++) {                                            \
            T c;                                                                                   \
            sines[i] = sincos(x[i], &c);                                                           \
            cosines[i] = c;                                                                        \
        }                                                                                          \
        *cosine = cosines;                                                                         \
        return sines;                                                                              \
    }
#define SINCOS_IN(T, S)                                                                            \
    BUILTIN T sincos(T x, S T *cosine) {                                                           \
        T s, c;                                                                                    \
        SINCOS_##T(x, &s, &c);                                                                     \
        *cosine = c;                                                                               \
        return s;                                                                                  \
    }                                                                                              \
    WIDTHS(SINCOS_VECTOR, T, S)
#define SINCOS(T) SINCOS_IN(T, private) SINCOS_IN(T, local) SINCOS_IN(T, global)
#ifdef SINCOS_float
IF_USED(sincos, SINCOS)(float)
#endif
IF_USED(sincos, SINCOS)(double)

#define LDEXP_BY_ONE(n, T) BUILTIN T##n ldexp(T##n x, int by) { return ldexp(x, (int##n)by); }
IF_USED(ldexp, WIDTHS)(LDEXP_BY_ONE, double)
#ifdef HAVE_LIBDEVICE
IF_USED(ldexp, WIDTHS)(LDEXP_BY_ONE, float)
#endif

#ifdef FAST_MATHS
NATIVE()
UNARY(float, sqrt, __nvvm_sqrt_approx_f(x))
#else
UNARY(float, sqrt, __builtin_sqrtf(x))
#endif

ILOGB(float) ILOGB(double)

/* The hardware's own are too coarse for these near their zeros. */
#define HALF(name) UNARY(float, half_##name, PRECISE_float(name, x))
HALF(exp) HALF(exp2) HALF(exp10) HALF(log) HALF(log2) HALF(log10) HALF(sin) HALF(cos) HALF(tan)

/* ---- printf ----
 * The text after this file has a function for each call, which stores the values for vprintf. */

int vprintf(const char *format, void *values);
#define GENERIC(S, space)                                                                          \
    HELPER const char *generic_address(const S void *p) {                                          \
        const char *address;                                                                       \
        __asm__("cvta." space ".u64 %0, %1;" : "=l"(address) : "l"(p));                            \
        return address;                                                                            \
    }
GENERIC(global, "global") GENERIC(constant, "const") GENERIC(local, "shared")
HELPER const char *generic_address(const private void *p) { return p; }
