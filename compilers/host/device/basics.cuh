/* The small part of the standard library that NVRTC has built in, and our own type helpers. */
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;
typedef __builtin_va_list va_list;
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

/* Of the runtime API's types, those that kernels take as parameters. */
typedef enum cudaError { cudaSuccess } cudaError_t;
typedef struct CUstream_st *cudaStream_t;
struct cudaExtent {
    size_t width, height, depth;
};
struct cudaPos {
    size_t x, y, z;
};
struct cudaPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
};

namespace std {
using ::ptrdiff_t;
using ::size_t;
} // namespace std

namespace __yoke {
#include "abi.h"

template <class T> struct plain { typedef T type; };
template <class T> struct plain<T &> : plain<T> {};
template <class T> struct plain<const T> : plain<T> {};
template <class T> struct plain<volatile T> : plain<T> {};
template <class T> struct plain<const volatile T> : plain<T> {};
/* T without a reference or qualifiers. As a parameter's type, it takes no part in deduction. */
template <class T> using plain_t = typename plain<T>::type;

template <bool, class T = void> struct only_if {};
template <class T> struct only_if<true, T> { typedef T type; };
template <class T> constexpr bool is_number = !__is_class(T) && !__is_union(T);
template <class T> constexpr bool is_number<T *> = false;
/* The type `Result`, if every T is a built-in number. */
template <class Result, class... T>
using if_numbers = typename only_if<(is_number<T> && ...), Result>::type;

template <class To, class From> YOKE_INLINE To bits_as(From value) {
    static_assert(sizeof(To) == sizeof(From));
    return __builtin_bit_cast(To, value);
}

template <class T> constexpr T lowest = T(-1) < 0 ? T(1ULL << (8 * sizeof(T) - 1)) : T(0);
template <class T> constexpr T highest = T(~lowest<T>);
} // namespace __yoke
