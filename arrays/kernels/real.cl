/* Operations on one real type T that are more than an operator or a function of C's. */

FUNCTION T F(sign_)(T a) {
    return a > 0 ? 1 : a < 0 ? -1 : a == 0 ? 0 : a;
}

FUNCTION T F(maximum_)(T a, T b) {
    return a > b || a != a ? a : b;
}

FUNCTION T F(minimum_)(T a, T b) {
    return a < b || a != a ? a : b;
}

FUNCTION T F(remainder_)(T a, T b) {
    T rest = fmod(a, b);
    return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/* floor(a / b) alone is one too many where the quotient rounds up to a whole number. */
FUNCTION T F(floor_divide_)(T a, T b) {
    T quotient = a / b;
    if (!isfinite(quotient) || isinf(b))
        return quotient;
    T rest = fmod(a, b);
    T whole = rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
    return whole == 0 ? copysign((T)0, quotient) : whole;
}

FUNCTION T F(logaddexp_)(T a, T b) {
    if (a == b) /* also two infinities, which have no difference */
        return a + (T)0.693147180559945309417;
    return F(maximum_)(a, b) + log1p(exp(-fabs(a - b)));
}

/* The order of a sort, in which NaN comes last. */
FUNCTION bool F(precedes_)(T a, T b) {
    return a < b || (b != b && a == a);
}
