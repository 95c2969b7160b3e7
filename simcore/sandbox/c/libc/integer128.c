/* The compiler calls these for 128-bit integers, so they cannot use the operators they serve. */
#include <stdint.h>

typedef unsigned __int128 wide;
union halves { wide whole; struct { uint64_t low, high; }; };

#define HALVES(value) ((union halves){.whole = (value)})
#define JOIN(high_half, low_half) ((union halves){.low = (low_half), .high = (high_half)}.whole)

wide __ashlti3(wide value, int by) {
    union halves v = HALVES(value);
    if (by >= 64) return JOIN(v.low << (by - 64), 0);
    return by ? JOIN(v.high << by | v.low >> (64 - by), v.low << by) : value;
}

wide __lshrti3(wide value, int by) {
    union halves v = HALVES(value);
    if (by >= 64) return JOIN(0, v.high >> (by - 64));
    return by ? JOIN(v.high >> by, v.low >> by | v.high << (64 - by)) : value;
}

__int128 __ashrti3(__int128 value, int by) {
    return value < 0 ? ~__lshrti3(~value, by) : __lshrti3(value, by);
}

wide __multi3(wide left, wide right) {
    union halves a = HALVES(left), b = HALVES(right);
    uint64_t a0 = (uint32_t)a.low, a1 = a.low >> 32, b0 = (uint32_t)b.low, b1 = b.low >> 32;
    /* Else the optimiser sees a wide product here, and calls this function for it. */
    __asm__("" : "+r"(a1), "+r"(b1));
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), cross = a0 * b1 + (uint32_t)middle;
    uint64_t high = a1 * b1 + (middle >> 32) + (cross >> 32);
    return JOIN(high + a.high * b.low + a.low * b.high, a.low * b.low);
}

static int leading_zeros(wide value) {
    union halves v = HALVES(value);
    return v.high ? __builtin_clzl(v.high) : v.low ? 64 + __builtin_clzl(v.low) : 128;
}

static wide divide(wide *rest, wide divisor) {
    uint64_t low = divisor;
    if (!divisor || !((*rest | divisor) >> 64)) {
        uint64_t quotient = (uint64_t)*rest / low;
        *rest = (uint64_t)*rest % low;
        return quotient;
    }
    wide quotient = 0;
    int by = leading_zeros(divisor) - leading_zeros(*rest);
    for (divisor = by > 0 ? __ashlti3(divisor, by) : divisor; by >= 0; by--, divisor >>= 1) {
        quotient = quotient << 1 | (*rest >= divisor);
        if (*rest >= divisor) *rest -= divisor;
    }
    return quotient;
}

static wide magnitude(__int128 value) { return value < 0 ? -(wide)value : value; }

wide __udivti3(wide a, wide b) { return divide(&a, b); }
wide __umodti3(wide a, wide b) { return divide(&a, b), a; }

__int128 __divti3(__int128 a, __int128 b) {
    wide quotient = __udivti3(magnitude(a), magnitude(b));
    return (a < 0) != (b < 0) ? -quotient : quotient;
}

__int128 __modti3(__int128 a, __int128 b) {
    wide rest = __umodti3(magnitude(a), magnitude(b));
    return a < 0 ? -rest : rest;
}
