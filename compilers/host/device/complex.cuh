/* <cuComplex.h>. */
#pragma once
#pragma GCC system_header

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* Division scales by the divisor's size first, so that its square does not overflow. */
#define YOKE_COMPLEX(C, T, f)                                                                      \
    inline C make_##C(T real, T imaginary) {                                                       \
        return {real, imaginary};                                                                  \
    }                                                                                              \
    YOKE_UNARY(T, cuCreal##f, C, x.x)                                                              \
    YOKE_UNARY(T, cuCimag##f, C, x.y)                                                              \
    YOKE_UNARY(T, cuCabs##f, C, hypot(x.x, x.y))                                                   \
    YOKE_UNARY(C, cuConj##f, C, make_##C(x.x, -x.y))                                               \
    YOKE_BINARY(C, cuCadd##f, C, make_##C(x.x + y.x, x.y + y.y))                                   \
    YOKE_BINARY(C, cuCsub##f, C, make_##C(x.x - y.x, x.y - y.y))                                   \
    YOKE_BINARY(C, cuCmul##f, C, make_##C(x.x *y.x - x.y * y.y, x.x * y.y + x.y * y.x))            \
    inline C cuCfma##f(C x, C y, C z) {                                                            \
        return cuCadd##f(cuCmul##f(x, y), z);                                                      \
    }                                                                                              \
    inline C cuCdiv##f(C x, C y) {                                                                 \
        const T scale = fabs(y.x) + fabs(y.y);                                                     \
        const C unit = {y.x / scale, -y.y / scale};                                                \
        const C product = cuCmul##f({x.x / scale, x.y / scale}, unit);                             \
        const T square = unit.x * unit.x + unit.y * unit.y;                                        \
        return {product.x / square, product.y / square};                                           \
    }
YOKE_COMPLEX(cuFloatComplex, float, f)
YOKE_COMPLEX(cuDoubleComplex, double, )

inline cuComplex make_cuComplex(float real, float imaginary) {
    return {real, imaginary};
}
YOKE_UNARY(cuDoubleComplex, cuComplexFloatToDouble, cuFloatComplex, make_double2(x.x, x.y))
YOKE_UNARY(cuFloatComplex, cuComplexDoubleToFloat, cuDoubleComplex, make_float2(x.x, x.y))
