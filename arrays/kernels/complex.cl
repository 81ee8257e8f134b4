/* Operations on one complex type T, whose parts have the real type R. The inverse functions follow
 * Kahan's "Branch Cuts for Complex Elementary Functions", so the sign of a zero picks the side of
 * a cut. */

/* Past HUGE_PART, a part is so large that 1 is lost beside its square; past EXP_LIMIT, exp nears
 * overflow. */
#define HUGE_PART (sizeof(R) == 4 ? (R)1e9f : (R)1e18f)
#define EXP_LIMIT (sizeof(R) == 4 ? (R)80 : (R)700)
#define LOG_2 ((R)0.693147180559945309417)
#define HALF_PI ((R)1.57079632679489661923)

FUNCTION T F(complex_)(R x, R y) {
    T z;
    z.x = x;
    z.y = y;
    return z;
}
#define MAKE F(complex_)

FUNCTION T F(add_)(T a, T b) {
    return MAKE(a.x + b.x, a.y + b.y);
}

FUNCTION T F(subtract_)(T a, T b) {
    return MAKE(a.x - b.x, a.y - b.y);
}

FUNCTION T F(multiply_)(T a, T b) {
    return MAKE(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

FUNCTION T F(square_)(T a) {
    return F(multiply_)(a, a);
}

FUNCTION T F(negative_)(T a) {
    return MAKE(-a.x, -a.y);
}

FUNCTION T F(conj_)(T a) {
    return MAKE(a.x, -a.y);
}

FUNCTION T F(times_i_)(T a) {
    return MAKE(-a.y, a.x);
}

FUNCTION T F(over_i_)(T a) {
    return MAKE(a.y, -a.x);
}

FUNCTION T F(round_)(T a) {
    return MAKE(rint(a.x), rint(a.y));
}

/* Smith's method, which never squares a part. */
FUNCTION T F(divide_)(T a, T b) {
    if (b.y == 0)
        return MAKE(a.x / b.x, a.y / b.x);
    if (fabs(b.x) < fabs(b.y)) {
        a = F(over_i_)(a);
        b = F(over_i_)(b);
    }
    R ratio = b.y / b.x, scale = b.x + b.y * ratio;
    return MAKE((a.x + a.y * ratio) / scale, (a.y - a.x * ratio) / scale);
}

FUNCTION T F(reciprocal_)(T a) {
    return F(divide_)(MAKE(1, 0), a);
}

FUNCTION T F(sign_)(T a) {
    R size = hypot(a.x, a.y);
    return size == 0 ? MAKE(0, 0) : MAKE(a.x / size, a.y / size);
}

FUNCTION T F(sqrt_)(T a) {
    if (isinf(a.y))
        return MAKE((R)INFINITY, a.y);
    if (a.x == 0 && a.y == 0)
        return MAKE(0, a.y);
    /* Scaling keeps the sum from overflowing, and tiny parts from losing digits. */
    R scale = fmax(fabs(a.x), fabs(a.y)) > 1 ? (R)0.5f : (R)0x1p14f;
    R x = a.x * scale * scale, y = a.y * scale * scale;
    R large = sqrt((fabs(x) + hypot(x, y)) / 2) / scale, small = fabs(a.y) / (2 * large);
    return a.x >= 0 ? MAKE(large, copysign(small, a.y)) : MAKE(small, copysign(large, a.y));
}

/* exp(x) * (c + is), also where exp(x) alone would overflow. */
FUNCTION T F(grown_)(R x, R c, R s) {
    R factor = exp(x > EXP_LIMIT ? x / 2 : x), again = x > EXP_LIMIT ? factor : 1;
    return MAKE(factor * c * again, s == 0 ? s : factor * s * again);
}

FUNCTION T F(exp_)(T a) {
    if (isinf(a.x) && !isfinite(a.y))
        return a.x < 0 ? MAKE(0, 0) : MAKE(a.x, (R)NAN);
    return F(grown_)(a.x, cos(a.y), sin(a.y));
}

FUNCTION T F(expm1_)(T a) {
    if (!(fabs(a.x) < 1))
        return F(subtract_)(F(exp_)(a), MAKE(1, 0));
    R sine = sin(a.y / 2);
    return MAKE(expm1(a.x) * cos(a.y) - 2 * sine * sine, exp(a.x) * sin(a.y));
}

FUNCTION T F(log_)(T a) {
    R large = fmax(fabs(a.x), fabs(a.y)), small = fmin(fabs(a.x), fabs(a.y));
    R size = hypot(a.x, a.y), angle = atan2(a.y, a.x);
    if (size > (R)0.75f && size < (R)1.5f)
        return MAKE(log1p((large - 1) * (large + 1) + small * small) / 2, angle);
    return MAKE(large > HUGE_PART ? log(hypot(a.x / 2, a.y / 2)) + LOG_2 : log(size), angle);
}

FUNCTION T F(log1p_)(T a) {
    if (fabs(a.x) < (R)0.5f && fabs(a.y) < (R)0.5f)
        return MAKE(log1p(a.x * (2 + a.x) + a.y * a.y) / 2, atan2(a.y, 1 + a.x));
    return F(log_)(MAKE(1 + a.x, a.y));
}

FUNCTION T F(log2_)(T a) {
    T z = F(log_)(a);
    return MAKE(z.x / LOG_2, z.y / LOG_2);
}

FUNCTION T F(log10_)(T a) {
    T z = F(log_)(a);
    return MAKE(z.x / (R)2.30258509299404568402, z.y / (R)2.30258509299404568402);
}

/* Small whole powers are products, so that (1 + i)^2 is exactly 2i. */
FUNCTION T F(pow_)(T a, T b) {
    if (b.y == 0 && fabs(b.x) < 100 && b.x == trunc(b.x)) {
        T power = MAKE(1, 0);
        bool started = false;
        for (int n = (int)fabs(b.x); n != 0; n >>= 1, a = F(square_)(a)) {
            power = n & 1 ? (started ? F(multiply_)(power, a) : a) : power;
            started = started || n & 1;
        }
        return b.x < 0 ? F(reciprocal_)(power) : power;
    }
    if (a.x == 0 && a.y == 0)
        return b.x > 0 ? MAKE(0, 0) : MAKE((R)NAN, (R)NAN);
    return F(exp_)(F(multiply_)(b, F(log_)(a)));
}

/* Where the imaginary part is infinite or NaN, C's Annex G still knows a part that is 0 or infinite
 * for every angle. The inverse functions below keep such parts too. */
FUNCTION T F(cosh_)(T a) {
    if (!isfinite(a.y))
        return MAKE(isinf(a.x) ? (R)INFINITY : (R)NAN, a.x == 0 ? a.x : (R)NAN);
    if (fabs(a.x) > EXP_LIMIT)
        return F(grown_)(fabs(a.x), cos(a.y) / 2, sin(a.y) * copysign((R)0.5f, a.x));
    return MAKE(cosh(a.x) * cos(a.y), a.x != a.x && a.y == 0 ? a.y : sinh(a.x) * sin(a.y));
}

FUNCTION T F(sinh_)(T a) {
    if (!isfinite(a.y))
        return MAKE(a.x == 0 || isinf(a.x) ? a.x : (R)NAN, (R)NAN);
    if (fabs(a.x) > EXP_LIMIT)
        return F(grown_)(fabs(a.x), cos(a.y) * copysign((R)0.5f, a.x), sin(a.y) / 2);
    return MAKE(sinh(a.x) * cos(a.y), a.y == 0 ? a.y : cosh(a.x) * sin(a.y));
}

FUNCTION T F(tanh_)(T a) {
    if (fabs(a.x) > 20) {
        R y = isfinite(a.y) ? a.y : 0;
        return MAKE(copysign((R)1, a.x), 4 * sin(y) * cos(y) * exp(-2 * fabs(a.x)));
    }
    if (a.x == 0 && !isfinite(a.y))
        return MAKE(a.x, (R)NAN);
    R t = tan(a.y), secant2 = 1 + t * t, s = sinh(a.x), below = 1 + secant2 * s * s;
    return MAKE(secant2 * sqrt(1 + s * s) * s / below, a.y == 0 ? a.y : t / below);
}

FUNCTION T F(cos_)(T a) {
    return F(cosh_)(F(times_i_)(a));
}

FUNCTION T F(sin_)(T a) {
    return F(over_i_)(F(sinh_)(F(times_i_)(a)));
}

FUNCTION T F(tan_)(T a) {
    return F(over_i_)(F(tanh_)(F(times_i_)(a)));
}

FUNCTION bool F(is_huge_)(T a) {
    return fabs(a.x) > HUGE_PART || fabs(a.y) > HUGE_PART;
}

FUNCTION T F(acos_)(T a) {
    if (a.x == 0 && a.y != a.y)
        return MAKE(HALF_PI, a.y);
    if (F(is_huge_)(a))
        return MAKE(atan2(fabs(a.y), a.x), -copysign(F(log_)(a).x + LOG_2, a.y));
    T m = F(sqrt_)(MAKE(1 - a.x, -a.y)), p = F(sqrt_)(MAKE(1 + a.x, a.y));
    return MAKE(2 * atan2(m.x, p.x), asinh(p.x * m.y - p.y * m.x));
}

FUNCTION T F(acosh_)(T a) {
    T z = F(acos_)(a);
    return MAKE(fabs(z.y), copysign(z.x, a.y));
}

FUNCTION T F(asin_)(T a) {
    if (a.x == 0 && a.y != a.y)
        return a;
    if (F(is_huge_)(a))
        return MAKE(atan2(a.x, fabs(a.y)), copysign(F(log_)(a).x + LOG_2, a.y));
    T m = F(sqrt_)(MAKE(1 - a.x, -a.y)), p = F(sqrt_)(MAKE(1 + a.x, a.y));
    return MAKE(atan2(a.x, m.x * p.x - m.y * p.y), asinh(m.x * p.y - m.y * p.x));
}

FUNCTION T F(asinh_)(T a) {
    return F(over_i_)(F(asin_)(F(times_i_)(a)));
}

FUNCTION T F(atanh_)(T a) {
    R x = fabs(a.x), y = fabs(a.y), real, angle;
    if (x == 0 && y != y)
        return a;
    if (F(is_huge_)(a)) {
        R size = hypot(x / 2, y / 2);
        real = isinf(size) ? 0 : x / 4 / size / size;
        angle = y != y ? y : HALF_PI;
    } else if (x == 1 && y < 1 / HUGE_PART) {
        real = (LOG_2 - log(y)) / 2;
        angle = y == 0 ? 0 : HALF_PI / 2;
    } else {
        real = log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
        angle = atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2;
    }
    return MAKE(copysign(real, a.x), copysign(angle, a.y));
}

FUNCTION T F(atan_)(T a) {
    return F(over_i_)(F(atanh_)(F(times_i_)(a)));
}

FUNCTION bool F(precedes_)(T a, T b) {
    bool a_nan = a.x != a.x || a.y != a.y, b_nan = b.x != b.x || b.y != b.y;
    return !a_nan && (b_nan || a.x < b.x || (a.x == b.x && a.y < b.y));
}

#undef HUGE_PART
#undef EXP_LIMIT
#undef LOG_2
#undef HALF_PI
#undef MAKE
