/* Operations on one integer type T, whose limits are LEAST and MOST. F(add_) is add_int32, and so
 * on. Arithmetic wraps round: it is done in U, an unsigned type that is at least as wide. */

FUNCTION T F(add_)(T a, T b) {
    return (T)((U)a + (U)b);
}

FUNCTION T F(subtract_)(T a, T b) {
    return (T)((U)a - (U)b);
}

FUNCTION T F(multiply_)(T a, T b) {
    return (T)((U)a * (U)b);
}

FUNCTION T F(square_)(T a) {
    return F(multiply_)(a, a);
}

FUNCTION T F(negative_)(T a) {
    return (T)(0 - (U)a);
}

FUNCTION T F(abs_)(T a) {
    return a < 0 ? F(negative_)(a) : a;
}

/* Dividing by 0, or the least number by -1, would trap on a CPU. */
FUNCTION T F(fmod_)(T a, T b) {
    return (T)(a % (b == 0 || (LEAST < 0 && b == (T)-1) ? 1 : b));
}

FUNCTION T F(remainder_)(T a, T b) {
    T rest = F(fmod_)(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? (T)(rest + b) : rest;
}

FUNCTION T F(floor_divide_)(T a, T b) {
    if (b == 0 || (LEAST < 0 && b == (T)-1))
        return F(multiply_)(a, b);
    return (T)(a / b - (a % b != 0 && (a < 0) != (b < 0)));
}

FUNCTION T F(pow_)(T a, T b) {
    if (b < 0)
        return a == 1 || a == (T)-1 ? (b & 1 ? a : 1) : 0;
    T power = 1;
    for (; b != 0; b >>= 1, a = F(square_)(a))
        power = b & 1 ? F(multiply_)(power, a) : power;
    return power;
}

FUNCTION T F(bitwise_left_shift_)(T a, T b) {
    return (U)b < 8 * sizeof(T) ? (T)((U)a << b) : 0;
}

FUNCTION T F(bitwise_right_shift_)(T a, T b) {
    return (T)((U)b < 8 * sizeof(T) ? a >> b : a < 0 ? -1 : 0);
}

FUNCTION T F(maximum_)(T a, T b) {
    return a > b ? a : b;
}

FUNCTION T F(minimum_)(T a, T b) {
    return a < b ? a : b;
}

FUNCTION bool F(precedes_)(T a, T b) {
    return a < b;
}

/* The rest stop at the type's limits, as Octave's integers do. */

FUNCTION unsigned long F(magnitude_)(T a) {
    return a < 0 ? 0 - (unsigned long)a : (unsigned long)a;
}

FUNCTION T F(limited_)(bool negative, unsigned long magnitude) {
    if (negative)
        return magnitude >= F(magnitude_)(LEAST) ? LEAST : (T)(0 - magnitude);
    return magnitude >= (unsigned long)MOST ? MOST : (T)magnitude;
}

FUNCTION T F(saturated_add_)(T a, T b) {
    T sum = F(add_)(a, b);
    return b < 0 ? (sum > a ? LEAST : sum) : (sum < a ? MOST : sum);
}

FUNCTION T F(saturated_subtract_)(T a, T b) {
    T rest = F(subtract_)(a, b);
    return b < 0 ? (rest < a ? MOST : rest) : (rest > a ? LEAST : rest);
}

FUNCTION T F(saturated_multiply_)(T a, T b) {
    unsigned long x = F(magnitude_)(a), y = F(magnitude_)(b);
    bool overflows = sizeof(T) == 8 && HIGH_PRODUCT_64(x, y) != 0;
    return F(limited_)((a < 0) != (b < 0), overflows ? ~0UL : x * y);
}

FUNCTION T F(saturated_divide_)(T a, T b) {
    U x = (U)F(magnitude_)(a), y = (U)F(magnitude_)(b);
    if (y == 0)
        return a == 0 ? 0 : a < 0 ? LEAST : MOST;
    return F(limited_)((a < 0) != (b < 0), (unsigned long)(x / y) + (x % y >= y - x % y));
}

FUNCTION T F(saturated_negative_)(T a) {
    return F(limited_)(a > 0, F(magnitude_)(a));
}

FUNCTION T F(saturated_abs_)(T a) {
    return F(limited_)(false, F(magnitude_)(a));
}

FUNCTION T F(saturated_pow_)(T a, T b) {
    if (b < 0)
        return F(pow_)(a, b);
    T power = 1;
    for (; b != 0; b >>= 1, a = F(saturated_multiply_)(a, a))
        power = b & 1 ? F(saturated_multiply_)(power, a) : power;
    return power;
}
