/* The compiler calls these to multiply and divide complex numbers, and for integer powers. */
#define ARITHMETIC(type, letter)                                                                   \
    type _Complex __mul##letter##c3(type a, type b, type c, type d) {                              \
        return __builtin_complex(a * c - b * d, a * d + b * c);                                    \
    }                                                                                              \
                                                                                                   \
    /* Smith's method, which avoids overflow. */                                                   \
    type _Complex __div##letter##c3(type a, type b, type c, type d) {                              \
        if (c == 0 && d == 0) return __builtin_complex(a / c, b / c);                              \
        if ((c < 0 ? -c : c) < (d < 0 ? -d : d)) {                                                 \
            type ratio = c / d, scale = c * ratio + d;                                             \
            return __builtin_complex((a * ratio + b) / scale, (b * ratio - a) / scale);            \
        }                                                                                          \
        type ratio = d / c, scale = d * ratio + c;                                                 \
        return __builtin_complex((b * ratio + a) / scale, (b - a * ratio) / scale);                \
    }                                                                                              \
                                                                                                   \
    type __powi##letter##f2(type base, int power) {                                                \
        type product = 1;                                                                          \
        for (int rest = power; rest; rest /= 2, base *= base)                                      \
            if (rest % 2) product *= base;                                                         \
        return power < 0 ? 1 / product : product;                                                  \
    }

ARITHMETIC(float, s)
ARITHMETIC(double, d)
ARITHMETIC(long double, t)
