/* The vector types, with the sizes and alignments that they have on a GPU. */
#define YOKE_VECTOR4(name, T, alignment)                                                           \
    struct alignas(alignment) name {                                                               \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    constexpr name make_##name(T x, T y, T z, T w) {                                               \
        return {x, y, z, w};                                                                       \
    }

#define YOKE_VECTORS(stem, T)                                                                      \
    struct stem##1 {                                                                               \
        T x;                                                                                       \
    };                                                                                             \
    struct alignas(2 * sizeof(T)) stem##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct stem##3 {                                                                               \
        T x, y, z;                                                                                 \
    };                                                                                             \
    constexpr stem##1 make_##stem##1(T x) {                                                        \
        return {x};                                                                                \
    }                                                                                              \
    constexpr stem##2 make_##stem##2(T x, T y) {                                                   \
        return {x, y};                                                                             \
    }                                                                                              \
    constexpr stem##3 make_##stem##3(T x, T y, T z) {                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    YOKE_VECTOR4(stem##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define YOKE_WIDE_VECTORS(stem, T)                                                                 \
    YOKE_VECTORS(stem, T)                                                                          \
    YOKE_VECTOR4(stem##4_16a, T, 16)                                                               \
    YOKE_VECTOR4(stem##4_32a, T, 32)

YOKE_VECTORS(char, signed char)
YOKE_VECTORS(uchar, unsigned char)
YOKE_VECTORS(short, short)
YOKE_VECTORS(ushort, unsigned short)
YOKE_VECTORS(int, int)
YOKE_VECTORS(uint, unsigned)
YOKE_VECTORS(float, float)
YOKE_WIDE_VECTORS(long, long)
YOKE_WIDE_VECTORS(ulong, unsigned long)
YOKE_WIDE_VECTORS(longlong, long long)
YOKE_WIDE_VECTORS(ulonglong, unsigned long long)
YOKE_WIDE_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {
    }
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {
    }
    constexpr operator uint3() const {
        return {x, y, z};
    }
};
