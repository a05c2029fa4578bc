// Takes the place of MinGW's sqrt, fma and fmaf, which round twice: constants must fold as the CLR computes them.
#include <emmintrin.h>
#include <math.h>
#include <string.h>

double sqrt(double number) { return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(number))); }

// The product of two doubles is exact in a __float128, and an odd last bit tells the final rounding of what was lost.
static __float128 add_rounding_to_odd(__float128 a, __float128 b) {
    __float128 sum = a + b, part_of_b = sum - a;
    __float128 error = (a - (sum - part_of_b)) + (b - part_of_b); // NaN if the sum is not finite
    unsigned __int128 bits = 0;
    memcpy(&bits, &sum, sizeof bits);
    if ((error > 0 || error < 0) && !(bits & 1)) bits = (error > 0) == (sum > 0) ? bits + 1 : bits - 1;
    memcpy(&sum, &bits, sizeof sum);
    return sum;
}

double fma(double a, double b, double c) { return (double)add_rounding_to_odd((__float128)a * b, c); }
float fmaf(float a, float b, float c) { return (float)add_rounding_to_odd((__float128)a * b, c); }
