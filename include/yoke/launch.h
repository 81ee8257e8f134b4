/* YOKE_LAUNCH: the short way to call yoke_launch from C and C++. yoke.h includes this file.
 *
 *     YOKE_LAUNCH(saxpy, YOKE_SIZE(n), y, x, 2.0);
 *     YOKE_LAUNCH_ON(queue, sum, yoke_with_group(YOKE_SIZE(w, h), 16, 16, 1),
 *                    YOKE_OUT(total), YOKE_ARRAY(x, w * h, YOKE_F32), YOKE_LOCAL(1024));
 *
 * An argument is a number, a yoke_buffer *, a yoke_array * or a yoke_arg, and C takes up to 24.
 * In C++ it may also be nullptr, or a class that converts to a number.
 *
 * All of this file is inline, so it is no part of the ABI. Use the macros that the manual names,
 * and the yoke_arg_ functions that make one argument. The rest serves those, and may change. */
#ifndef YOKE_LAUNCH_H
#define YOKE_LAUNCH_H

#include <string.h>
#include <yoke/yoke.h>

static inline yoke_geometry yoke_size(uint32_t dims, uint64_t x, uint64_t y, uint64_t z) {
    yoke_geometry geometry = {sizeof geometry, dims,      0, {x, y, z},
                              {0, 0, 0},       {0, 0, 0}, 0, {0, 0, 0}};
    return geometry;
}

/* The same geometry, with this group. Give 1 for a dimension that it does not have. */
static inline yoke_geometry yoke_with_group(yoke_geometry geometry, uint64_t x, uint64_t y,
                                            uint64_t z) {
    geometry.group[0] = x;
    geometry.group[1] = y;
    geometry.group[2] = z;
    return geometry;
}

static inline yoke_arg yoke_arg_data(yoke_arg_kind kind, const void *data, size_t count,
                                     yoke_type type) {
    yoke_arg arg;
    memset(&arg, 0, sizeof arg);
    arg.struct_size = sizeof arg;
    arg.kind = kind;
    arg.value.data = data;
    arg.count = count;
    arg.type = type;
    return arg;
}

static inline yoke_arg yoke_arg_buffer(yoke_buffer *buffer) {
    yoke_arg arg = yoke_arg_data(YOKE_ARG_BUFFER, NULL, 0, YOKE_UNKNOWN);
    arg.value.buffer = buffer;
    return arg;
}

static inline yoke_arg yoke_arg_ndarray(yoke_array *array) {
    yoke_arg arg = yoke_arg_data(YOKE_ARG_NDARRAY, NULL, 0, YOKE_UNKNOWN);
    arg.value.array = array;
    return arg;
}

static inline yoke_arg yoke_arg_int(int64_t value) {
    yoke_arg arg = yoke_arg_data(YOKE_ARG_INT, NULL, 0, YOKE_UNKNOWN);
    arg.value.i = value;
    return arg;
}

static inline yoke_arg yoke_arg_uint(uint64_t value) {
    yoke_arg arg = yoke_arg_data(YOKE_ARG_UINT, NULL, 0, YOKE_UNKNOWN);
    arg.value.u = value;
    return arg;
}

static inline yoke_arg yoke_arg_float(double value) {
    yoke_arg arg = yoke_arg_data(YOKE_ARG_FLOAT, NULL, 0, YOKE_UNKNOWN);
    arg.value.f = value;
    return arg;
}

static inline yoke_arg yoke_arg_marked(yoke_arg arg, uint32_t marks) {
    arg.marks |= marks;
    return arg;
}

static inline yoke_arg yoke_arg_named(const char *name, yoke_arg arg) {
    arg.name = name;
    return arg;
}

/* The layout of a 2-D image, for YOKE_WITH_LAYOUT. */
static inline yoke_layout yoke_image_layout(yoke_type type, uint64_t height, uint64_t width,
                                            uint64_t channels) {
    yoke_layout layout;
    memset(&layout, 0, sizeof layout);
    layout.struct_size = sizeof layout;
    layout.type = type;
    layout.axes = 3;
    layout.shape[0] = height;
    layout.shape[1] = width;
    layout.shape[2] = channels;
    return layout;
}

static inline yoke_arg yoke_arg_laid_out(yoke_arg arg, const yoke_layout *layout) {
    arg.layout = layout;
    return arg;
}

/* Gives a number the type of its C expression, which has `size` bytes. */
static inline yoke_arg yoke_arg_sized(yoke_arg arg, size_t size) {
    yoke_type wider = size == 8 ? 6 : size == 4 ? 4 : size == 2 ? 2 : 0;
    if (size <= 8 && (arg.kind == YOKE_ARG_INT || arg.kind == YOKE_ARG_UINT))
        arg.type = (arg.kind == YOKE_ARG_INT ? YOKE_I8 : YOKE_U8) + wider;
    if (size <= 8 && arg.kind == YOKE_ARG_FLOAT && size >= 4)
        arg.type = size == 4 ? YOKE_F32 : YOKE_F64;
    return arg;
}

/* Whether memory that the program declared as `declared` may be passed as elements of `type`.
 * Either may be YOKE_UNKNOWN. Bytes and structs suit anything, and an integer's sign is left to the
 * caller. To pass memory as another type on purpose, cast its pointer to void *. */
#define YOKE_POINTER_SUITS(declared, type)                                                         \
    ((declared) == YOKE_UNKNOWN || (type) <= YOKE_U8 || YOKE_IS_STRUCT(type) ||                    \
     (declared) == (type) || ((declared) == YOKE_F32 && (type) == YOKE_C64) ||                     \
     ((declared) == YOKE_F64 && (type) == YOKE_C128) ||                                            \
     ((declared) == YOKE_I16 && ((type) == YOKE_F16 || (type) == YOKE_BF16)) ||                    \
     ((declared) <= YOKE_I64 && (declared) + 1 == (type)))
#define YOKE_INTEGER_TYPE(T)                                                                       \
    (sizeof(T) == 2   ? YOKE_I16                                                                   \
     : sizeof(T) == 4 ? YOKE_I32                                                                   \
     : sizeof(T) == 8 ? YOKE_I64                                                                   \
                      : YOKE_UNKNOWN)
#define YOKE_POINTER_MESSAGE "the pointer is not of the element type that is named beside it"

/* The compiler cannot check a type that is only known at run time. This makes the launch refuse a
 * mismatch. */
static inline yoke_arg yoke_arg_declared(yoke_arg arg, yoke_type declared) {
    if (!YOKE_POINTER_SUITS(declared, arg.type))
        arg.type = YOKE_UNKNOWN;
    return arg;
}

static inline yoke_arg yoke_arg_same(yoke_arg arg) {
    return arg;
}

static inline yoke_status yoke_launch_sized(yoke_kernel *kernel, yoke_queue *queue,
                                            yoke_geometry geometry, const yoke_arg *args,
                                            size_t count) {
    return yoke_launch(kernel, queue, &geometry, args, count);
}

/* YOKE_SIZE(n), YOKE_SIZE(width, height) or YOKE_SIZE(x, y, z). */
#define YOKE_SIZE(...) YOKE_SIZE_OF(YOKE_FOURTH(__VA_ARGS__, 3, 2, 1, 0), __VA_ARGS__, 1, 1, 1)
#define YOKE_FOURTH(a, b, c, d, ...) d
#define YOKE_SIZE_OF(dims, x, y, z, ...)                                                           \
    yoke_size(dims, (uint64_t)(x), (uint64_t)(y), (uint64_t)(z))

/* An argument with a mark (see YOKE_MARK_ in yoke.h), or with its parameter's name. */
#define YOKE_READONLY(x) yoke_arg_marked(YOKE_ARG(x), YOKE_MARK_READONLY)
#define YOKE_INOUT(x) yoke_arg_marked(YOKE_ARG(x), YOKE_MARK_INOUT)
#define YOKE_OUT(x) yoke_arg_marked(YOKE_ARG(x), YOKE_MARK_OUT)
#define YOKE_RAW(x) yoke_arg_marked(YOKE_ARG(x), YOKE_MARK_RAW)
#define YOKE_WHOLE(x) yoke_arg_marked(YOKE_ARG(x), YOKE_MARK_WHOLE)
#define YOKE_NAMED(name, x) yoke_arg_named(name, YOKE_ARG(x))
/* Local memory; a plain array; the numbers of a vector. */
#define YOKE_LOCAL(bytes) yoke_arg_data(YOKE_ARG_LOCAL, NULL, bytes, YOKE_UNKNOWN)
#define YOKE_ARRAY(data, count, type)                                                              \
    yoke_arg_declared(yoke_arg_data(YOKE_ARG_ARRAY, data, count, type), YOKE_DECLARED(data, type))
#define YOKE_VECTOR(data, count, type)                                                             \
    yoke_arg_declared(yoke_arg_data(YOKE_ARG_VECTOR, data, count, type), YOKE_DECLARED(data, type))
/* The bytes of a variable, such as a struct. */
#define YOKE_BYTES(variable) yoke_arg_data(YOKE_ARG_BYTES, &(variable), sizeof(variable), YOKE_U8)
/* Another library's device memory; a null pointer. */
#define YOKE_NATIVE(pointer, count, type) yoke_arg_data(YOKE_ARG_NATIVE, pointer, count, type)
#define YOKE_NULL yoke_arg_data(YOKE_ARG_NULL, NULL, 0, YOKE_UNKNOWN)
/* A struct by value from an array of yoke_args, one for each field. */
#define YOKE_FIELDS(args, count) yoke_arg_data(YOKE_ARG_FIELDS, args, count, YOKE_UNKNOWN)
/* A buffer, an array or bytes, with a yoke_layout that tells its fields and shape. */
#define YOKE_WITH_LAYOUT(x, layout) yoke_arg_laid_out(YOKE_ARG(x), layout)
/* A sampler; an image with a sampler of its own. `flags` are YOKE_SAMPLER_ flags. An image is a
 * buffer or an array whose layout has the shape (height, width) or (height, width, channels). */
#define YOKE_SAMPLER(flags)                                                                        \
    yoke_arg_marked(yoke_arg_data(YOKE_ARG_SAMPLER, NULL, 0, YOKE_UNKNOWN),                        \
                    YOKE_MARK_SAMPLER(flags))
#define YOKE_SAMPLED(x, flags)                                                                     \
    yoke_arg_marked(                                                                               \
        YOKE_ARG(x),                                                                               \
        YOKE_MARK_SAMPLER(YOKE_SAMPLER_ADDRESS &(flags) ? (flags) : (flags) | YOKE_SAMPLER_EDGE))
/* In yoke_stream: the number of items in the chunk, and the index of its first. */
#define YOKE_CHUNK_SIZE yoke_arg_data(YOKE_ARG_CHUNK_SIZE, NULL, 0, YOKE_UNKNOWN)
#define YOKE_CHUNK_START yoke_arg_data(YOKE_ARG_CHUNK_START, NULL, 0, YOKE_UNKNOWN)

/* YOKE_LAUNCH(kernel, geometry, arguments...) */
#define YOKE_LAUNCH(kernel, ...) YOKE_LAUNCH_ON(NULL, kernel, __VA_ARGS__)

#ifdef __cplusplus

extern "C++" {
#include <type_traits>

inline yoke_arg yoke_arg_of(yoke_arg arg) {
    return arg;
}

inline yoke_arg yoke_arg_of(yoke_buffer *buffer) {
    return yoke_arg_buffer(buffer);
}

inline yoke_arg yoke_arg_of(yoke_array *array) {
    return yoke_arg_ndarray(array);
}

inline yoke_arg yoke_arg_of(decltype(nullptr)) {
    return YOKE_NULL;
}

namespace yoke_detail {

/* Of several overloads that compile, the one with the highest rank is chosen. */
template <int N> struct rank : rank<N - 1> {};
template <> struct rank<0> {};

/* The value in the widest type that it converts to without ambiguity. */
template <typename T> auto widest(T &value, rank<2>) -> decltype(static_cast<long double>(value)) {
    return static_cast<long double>(value);
}
template <typename T> auto widest(T &value, rank<1>) -> decltype(static_cast<double>(value)) {
    return static_cast<double>(value);
}
template <typename T> float widest(T &value, rank<0>) {
    return static_cast<float>(value);
}

/* A double holds all but the largest integers exactly, and the launch converts it further. */
inline yoke_arg by_value(long double value) {
    const long double exact = 9007199254740992.0L, half = 9223372036854775808.0L;
    if (value > exact && value < 2 * half)
        return yoke_arg_uint(static_cast<uint64_t>(value));
    if (value < -exact && value >= -half)
        return yoke_arg_int(static_cast<int64_t>(value));
    return yoke_arg_float(static_cast<double>(value));
}

template <typename T>
using is_plain = std::integral_constant<bool, std::is_floating_point<T>::value ||
                                                  (std::is_integral<T>::value && sizeof(T) <= 8)>;

template <typename T>
typename std::enable_if<is_plain<T>::value, yoke_arg>::type number(T value, rank<3>) {
    return yoke_arg_sized(std::is_floating_point<T>::value
                              ? yoke_arg_float(static_cast<double>(value))
                          : std::is_unsigned<T>::value ? yoke_arg_uint(static_cast<uint64_t>(value))
                                                       : yoke_arg_int(static_cast<int64_t>(value)),
                          sizeof value);
}
template <typename T>
typename std::enable_if<std::is_enum<T>::value, yoke_arg>::type number(T value, rank<2>) {
    return number(static_cast<typename std::underlying_type<T>::type>(value), rank<3>());
}
/* A class that stands for one plain type, as std::ref(float) does, passes as that type. */
template <typename T>
auto number(T &value, rank<1>) ->
    typename std::enable_if<is_plain<decltype(+value)>::value, yoke_arg>::type {
    long double exact = widest(value, rank<2>()), plain = +value;
    return plain < exact || plain > exact ? by_value(exact) : number(+value, rank<3>());
}
template <typename T> yoke_arg number(T &value, rank<0>) {
    return by_value(widest(value, rank<2>()));
}

template <typename T> constexpr yoke_type element_type() {
    using integer = typename std::conditional<std::is_integral<T>::value, T, char>::type;
    return std::is_same<T, float>::value    ? YOKE_F32
           : std::is_same<T, double>::value ? YOKE_F64
                                            : YOKE_INTEGER_TYPE(integer);
}

template <typename Pointer, yoke_type type> struct declared {
    using pointee = typename std::remove_pointer<typename std::decay<Pointer>::type>::type;
    static constexpr yoke_type value =
        std::is_pointer<typename std::decay<Pointer>::type>::value
            ? element_type<
                  typename std::remove_cv<typename std::remove_all_extents<pointee>::type>::type>()
            : yoke_type();
    static_assert(YOKE_POINTER_SUITS(value, type), YOKE_POINTER_MESSAGE);
};

} /* namespace yoke_detail */

template <typename T> yoke_arg yoke_arg_of(T value) {
    return yoke_detail::number(value, yoke_detail::rank<3>());
}

template <typename... T>
yoke_status yoke_launch_with(yoke_kernel *kernel, yoke_queue *queue, yoke_geometry geometry,
                             T... values) {
    const yoke_arg args[] = {yoke_arg_of(values)..., yoke_arg_int(0)};
    return yoke_launch(kernel, queue, &geometry, args, sizeof...(T));
}
}

#define YOKE_ARG(x) yoke_arg_of(x)
#define YOKE_DECLARED(data, type)                                                                  \
    (yoke_detail::declared<decltype(data), (__builtin_constant_p(type) ? (type) : 0)>::value)
#define YOKE_LAUNCH_ON(queue, kernel, ...) yoke_launch_with(kernel, queue, __VA_ARGS__)

#else

#define YOKE_ARG(x) yoke_arg_sized(YOKE_ARG_BY_TYPE(x), sizeof(x))
/* It has no default, so a plain pointer does not compile: see YOKE_ARRAY. */
/* clang-format off */
#define YOKE_ARG_BY_TYPE(x)                                                                        \
    _Generic((x), yoke_arg: yoke_arg_same, yoke_buffer *: yoke_arg_buffer,                         \
             yoke_array *: yoke_arg_ndarray, float: yoke_arg_float, double: yoke_arg_float,        \
             _Bool: yoke_arg_int, char: yoke_arg_int, signed char: yoke_arg_int,                   \
             short: yoke_arg_int, int: yoke_arg_int, long: yoke_arg_int, long long: yoke_arg_int,  \
             unsigned char: yoke_arg_uint, unsigned short: yoke_arg_uint, unsigned: yoke_arg_uint, \
             unsigned long: yoke_arg_uint, unsigned long long: yoke_arg_uint)(x)

/* The element type of a pointer to numbers, with signed standing for unsigned too. */
#define YOKE_POINTEE(data)                                                                         \
    _Generic((data), float *: YOKE_F32, const float *: YOKE_F32,                                   \
             double *: YOKE_F64, const double *: YOKE_F64,                                         \
             YOKE_POINTEE_INTEGER(short), YOKE_POINTEE_INTEGER(int), YOKE_POINTEE_INTEGER(long),   \
             YOKE_POINTEE_INTEGER(long long), default: YOKE_UNKNOWN)
#define YOKE_POINTEE_INTEGER(T) /* NOLINTBEGIN(bugprone-macro-parentheses) */                      \
    T *: YOKE_INTEGER_TYPE(T), const T *: YOKE_INTEGER_TYPE(T),                                    \
    unsigned T *: YOKE_INTEGER_TYPE(T), const unsigned T *: YOKE_INTEGER_TYPE(T)
/* NOLINTEND(bugprone-macro-parentheses) */
/* `type` if it is a constant, and else YOKE_UNKNOWN. Only a constant times 0 is a null pointer
 * constant, and only with one of those is the conditional an int *. */
#define YOKE_IF_CONSTANT(type) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */                     \
    _Generic(1 ? (void *)((intptr_t)(type) * 0) : (int *)0, int *: (type), default: YOKE_UNKNOWN)
#define YOKE_DECLARED(data, type)                                                                  \
    ((void)sizeof(struct {                                                                         \
         _Static_assert(YOKE_POINTER_SUITS((yoke_type)YOKE_POINTEE(data),                          \
                                           (yoke_type)YOKE_IF_CONSTANT(type)),                     \
                        YOKE_POINTER_MESSAGE);                                                     \
         int unused;                                                                               \
     }), (yoke_type)YOKE_POINTEE(data))
/* clang-format on */

#define YOKE_LAUNCH_ON(queue, kernel, ...)                                                         \
    YOKE_LAUNCH_COUNTED(YOKE_COUNT(__VA_ARGS__), queue, kernel, __VA_ARGS__)
#define YOKE_LAUNCH_COUNTED(n, ...) YOKE_LAUNCH_PASTED(n, __VA_ARGS__)
#define YOKE_LAUNCH_PASTED(n, queue, kernel, ...)                                                  \
    yoke_launch_sized(kernel, queue, YOKE_FIRST(__VA_ARGS__, 0),                                   \
                      (const yoke_arg[]){YOKE_ARGS_##n(__VA_ARGS__)}, (n)-1)
#define YOKE_FIRST(a, ...) a
#define YOKE_COUNT(...)                                                                            \
    YOKE_NTH(__VA_ARGS__, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, \
             6, 5, 4, 3, 2, 1, 0)
#define YOKE_NTH(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18,  \
                 a19, a20, a21, a22, a23, a24, a25, n, ...)                                        \
    n
#define YOKE_ARGS_1(g) yoke_arg_int(0)
#define YOKE_ARGS_2(g, a) YOKE_ARG(a)
#define YOKE_ARGS_3(g, a, ...) YOKE_ARG(a), YOKE_ARGS_2(g, __VA_ARGS__)
#define YOKE_ARGS_4(g, a, ...) YOKE_ARG(a), YOKE_ARGS_3(g, __VA_ARGS__)
#define YOKE_ARGS_5(g, a, ...) YOKE_ARG(a), YOKE_ARGS_4(g, __VA_ARGS__)
#define YOKE_ARGS_6(g, a, ...) YOKE_ARG(a), YOKE_ARGS_5(g, __VA_ARGS__)
#define YOKE_ARGS_7(g, a, ...) YOKE_ARG(a), YOKE_ARGS_6(g, __VA_ARGS__)
#define YOKE_ARGS_8(g, a, ...) YOKE_ARG(a), YOKE_ARGS_7(g, __VA_ARGS__)
#define YOKE_ARGS_9(g, a, ...) YOKE_ARG(a), YOKE_ARGS_8(g, __VA_ARGS__)
#define YOKE_ARGS_10(g, a, ...) YOKE_ARG(a), YOKE_ARGS_9(g, __VA_ARGS__)
#define YOKE_ARGS_11(g, a, ...) YOKE_ARG(a), YOKE_ARGS_10(g, __VA_ARGS__)
#define YOKE_ARGS_12(g, a, ...) YOKE_ARG(a), YOKE_ARGS_11(g, __VA_ARGS__)
#define YOKE_ARGS_13(g, a, ...) YOKE_ARG(a), YOKE_ARGS_12(g, __VA_ARGS__)
#define YOKE_ARGS_14(g, a, ...) YOKE_ARG(a), YOKE_ARGS_13(g, __VA_ARGS__)
#define YOKE_ARGS_15(g, a, ...) YOKE_ARG(a), YOKE_ARGS_14(g, __VA_ARGS__)
#define YOKE_ARGS_16(g, a, ...) YOKE_ARG(a), YOKE_ARGS_15(g, __VA_ARGS__)
#define YOKE_ARGS_17(g, a, ...) YOKE_ARG(a), YOKE_ARGS_16(g, __VA_ARGS__)
#define YOKE_ARGS_18(g, a, ...) YOKE_ARG(a), YOKE_ARGS_17(g, __VA_ARGS__)
#define YOKE_ARGS_19(g, a, ...) YOKE_ARG(a), YOKE_ARGS_18(g, __VA_ARGS__)
#define YOKE_ARGS_20(g, a, ...) YOKE_ARG(a), YOKE_ARGS_19(g, __VA_ARGS__)
#define YOKE_ARGS_21(g, a, ...) YOKE_ARG(a), YOKE_ARGS_20(g, __VA_ARGS__)
#define YOKE_ARGS_22(g, a, ...) YOKE_ARG(a), YOKE_ARGS_21(g, __VA_ARGS__)
#define YOKE_ARGS_23(g, a, ...) YOKE_ARG(a), YOKE_ARGS_22(g, __VA_ARGS__)
#define YOKE_ARGS_24(g, a, ...) YOKE_ARG(a), YOKE_ARGS_23(g, __VA_ARGS__)
#define YOKE_ARGS_25(g, a, ...) YOKE_ARG(a), YOKE_ARGS_24(g, __VA_ARGS__)

#endif
#endif
