/* Helpers for the functions of doubles that libclc gets wrong. The build puts this text in the place
 * of each line that includes it. The file around it defines HELPER. */

/* For a large angle or a NaN, libclc's doubles read past their tables, which loses the GPU. */
constant ulong two_over_pi[] = {
    0, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041,
    0xFE5163ABDEBBC561, 0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E,
    0xE88235F52EBB4484, 0xE99C7026B45F7E41, 0x3991D639835339F4, 0x9C845F8BBDF9283B,
    0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7, 0x4F463F669E5FEA2D,
    0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

/* What is left of x after the nearest whole number of quarter turns. */
HELPER double reduced(double x, int *quarters) {
    if (!isfinite(x) || fabs(x) < 0x1p30) {
        double k = __builtin_rint(x * M_2_PI);
        *quarters = isfinite(x) ? (int)k : 0;
        double r = __builtin_fma(-k, 0x1.1a62633145c07p-54, __builtin_fma(-k, M_PI_2, x));
        return k == 0 ? x : __builtin_fma(k, 0x1.f1976b7ed8fbcp-110, r);
    }
    /* x's digits, times the 192 bits of 2/pi that give the product its last two whole bits. */
    ulong digits = as_ulong(x) << 12 >> 12 | 1UL << 52, bits[3];
    int first = (as_ulong(x) << 1 >> 53) - 1013, word = first / 64, by = first % 64;
    _Pragma("unroll") for (int i = 0; i < 3; i++)
        bits[i] = two_over_pi[word + i] << by | two_over_pi[word + i + 1] >> 1 >> (63 - by);
    ulong carried = mul_hi(digits, bits[2]), low = digits * bits[1] + carried;
    ulong high = digits * bits[0] + mul_hi(digits, bits[1]) + (low < carried);
    double rest = (long)(high << 2 | low >> 62) * 0x1p-64 + (low << 2) * 0x1p-128;
    *quarters = (int)((high + (1UL << 61)) >> 62) * (x < 0 ? -1 : 1);
    return rest * copysign(M_PI_2, x);
}
HELPER void SINCOS_double(double x, double *sine, double *cosine) {
    int quarters;
    double r = reduced(x, &quarters), s = 1, c = 1;
    _Pragma("unroll") for (int n = 16; n > 0; n -= 2) {
        s = __builtin_fma(r * r * (-1.0 / (n * (n + 1))), s, 1);
        c = __builtin_fma(r * r * (-1.0 / (n * (n - 1))), c, 1);
    }
    *sine = (quarters & 1 ? c : r * s) * (quarters & 2 ? -1 : 1);
    *cosine = (quarters & 1 ? r * s : c) * ((quarters + 1) & 2 ? -1 : 1);
}

HELPER double hyperbolic(double x, bool is_sine) {
    double a = fabs(x), e = a > 700 ? exp(a / 2) : expm1(a);
    return a > 700 ? e / 2 * e : is_sine ? (e + e / (e + 1)) / 2 : 1 + e / (e + 1) * e / 2;
}

/* libclc's is exp(lgamma(x)), which loses digits. This is Stirling's series, from 12 on. */
HELPER double gamma(double x) {
    if (x == 0 || isnan(x) || (x < 0 && x == floor(x)))
        return x == 0 ? 1 / x : NAN;
    double a = fmin(fabs(x), 200), product = 1, steps = 0;
    bool reflects = x < -12;
    if (!reflects)
        for (a = fmin(x, 200); a + steps < 12; steps++) product *= a + steps;
    double z = a + steps, w = 1 / (z * z), lost = a - (z - steps);
    double series = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w *
                    (1.0 / 1188 - w * (691.0 / 360360 - w / 156)))))) / z;
    double root = pow(z, z / 2 - 0.25);
    double rest = 2.5066282746310007 * exp(series + lost * log(z)) * exp(-z) * root;
    return reflects ? -M_PI / (x * sinpi(x) * rest) / root : rest / product * root;
}
