/* What WebAssembly has instructions for, and the errors that glibc reports in errno. */
#include <errno.h>
#include <math.h>
#include <stdint.h>

#define FUNCTIONS(type, f)                                                                         \
    type floor##f(type x) { return __builtin_elementwise_floor(x); }                               \
    type ceil##f(type x) { return __builtin_elementwise_ceil(x); }                                 \
    type trunc##f(type x) { return __builtin_elementwise_trunc(x); }                               \
    type rint##f(type x) { return __builtin_elementwise_rint(x); }                                 \
                                                                                                   \
    type sqrt##f(type x) {                                                                         \
        if (x < 0) errno = EDOM;                                                                   \
        return __builtin_elementwise_sqrt(x);                                                      \
    }                                                                                              \
                                                                                                   \
    type __math_invalid##f(type x) {                                                               \
        if (!isnan(x)) errno = EDOM;                                                               \
        return (x - x) / (x - x);                                                                  \
    }                                                                                              \
                                                                                                   \
    type __math_divzero##f(uint32_t is_negative) {                                                 \
        errno = ERANGE;                                                                            \
        return is_negative ? -INFINITY : INFINITY;                                                 \
    }                                                                                              \
                                                                                                   \
    type __math_xflow##f(uint32_t is_negative, type extreme) {                                     \
        errno = ERANGE;                                                                            \
        return (is_negative ? -extreme : extreme) * extreme;                                       \
    }

FUNCTIONS(double, )
FUNCTIONS(float, f)
