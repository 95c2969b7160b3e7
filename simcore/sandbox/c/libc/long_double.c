/* The arithmetic of long double, which is IEEE's 128-bit format, rounded to nearest. */
#include <stdint.h>

typedef unsigned __int128 wide;
typedef long double quad;

#define BITS(type, to, value) (((union { type from; to bits; }){value}).bits)
#define ONE ((wide)1)

struct format { int fraction_bits, exponent_bits; };
static const struct format SINGLE = {23, 8}, DOUBLE = {52, 11}, QUAD = {112, 15};

/* Its value is digits * 2^exponent. The lowest digit also stands for any that were dropped. */
struct number { wide digits; int exponent, is_negative; enum { FINITE, INFINITE, NOT_A_NUMBER } kind; };
static const struct number INVALID = {.is_negative = 1, .kind = NOT_A_NUMBER};

#define INLINE static inline __attribute__((always_inline))

INLINE int length_of(wide digits) {
    uint64_t high = digits >> 64;
    return high ? 128 - __builtin_clzl(high) : 64 - __builtin_clzl(digits);
}

static wide shift_right(wide digits, int by) {
    if (by > 127) return digits != 0;
    return by ? digits >> by | (digits << (128 - by) != 0) : digits;
}

/* The digits of a number other than zero come out 113 bits long. */
INLINE struct number unpack(wide bits, struct format f) {
    int most = (1 << f.exponent_bits) - 1, biased = bits >> f.fraction_bits & most;
    struct number n = {bits & ((ONE << f.fraction_bits) - 1), biased - most / 2 - f.fraction_bits,
                       bits >> (f.fraction_bits + f.exponent_bits)};
    if (biased == most) {
        n.kind = n.digits ? NOT_A_NUMBER : INFINITE;
    } else if (biased) {
        n.digits = (n.digits | ONE << f.fraction_bits) << (112 - f.fraction_bits);
        n.exponent -= 112 - f.fraction_bits;
    } else if (n.digits) {
        int by = 113 - length_of(n.digits);
        n.digits <<= by;
        n.exponent += 1 - by;
    }
    return n;
}

INLINE wide pack(struct number n, struct format f) {
    int most = (1 << f.exponent_bits) - 1;
    wide sign = (wide)n.is_negative << (f.fraction_bits + f.exponent_bits);
    wide infinity = sign | (wide)most << f.fraction_bits;
    if (n.kind) return n.kind == INFINITE ? infinity : infinity | ONE << (f.fraction_bits - 1);
    if (!n.digits) return sign;
    int length = length_of(n.digits), biased = n.exponent + length - 1 + most / 2;
    if (biased >= most) return infinity;
    int excess = length - (f.fraction_bits + 3) + (biased < 1 ? 1 - biased : 0);
    wide digits = excess > 0 ? shift_right(n.digits, excess) : n.digits << -excess;
    digits = (digits + 1 + (digits >> 2 & 1)) >> 2;
    /* The leading digit, and any carry from rounding, add to the exponent. */
    return sign | (((wide)(biased < 1 ? 0 : biased - 1) << f.fraction_bits) + digits);
}

static struct number of(quad value) { return unpack(BITS(quad, wide, value), QUAD); }
static quad to_quad(struct number n) { return BITS(wide, quad, pack(n, QUAD)); }
static int is_zero(struct number n) { return !n.kind && !n.digits; }

quad __addtf3(quad left, quad right) {
    int is_swapped = BITS(quad, wide, left) << 1 < BITS(quad, wide, right) << 1;
    struct number a = of(is_swapped ? right : left), b = of(is_swapped ? left : right);
    int differ = a.is_negative != b.is_negative;
    if (a.kind) return to_quad(a.kind == INFINITE && b.kind == INFINITE && differ ? INVALID : a);
    wide other = b.digits ? shift_right(b.digits << 8, a.exponent - b.exponent) : 0;
    a.digits = differ ? (a.digits << 8) - other : (a.digits << 8) + other;
    a.exponent -= 8;
    if (!a.digits && differ) a.is_negative = 0;
    return to_quad(a);
}

quad __subtf3(quad left, quad right) {
    return __addtf3(left, BITS(wide, quad, BITS(quad, wide, right) ^ ONE << 127));
}

quad __multf3(quad left, quad right) {
    struct number a = of(left), b = of(right);
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? left : right;
    struct number n = {0, a.exponent + b.exponent + 104, a.is_negative ^ b.is_negative, a.kind | b.kind};
    if (n.kind) return to_quad(is_zero(a) || is_zero(b) ? INVALID : n);
    wide a0 = (uint64_t)a.digits, a1 = a.digits >> 64, b0 = (uint64_t)b.digits, b1 = b.digits >> 64;
    wide low = a0 * b0, middle = a1 * b0 + a0 * b1 + (low >> 64);
    n.digits = ((a1 * b1 << 24) + (middle >> 40)) | (middle << 88 || (uint64_t)low);
    return to_quad(n);
}

quad __divtf3(quad left, quad right) {
    struct number a = of(left), b = of(right);
    if (a.kind == NOT_A_NUMBER || b.kind == NOT_A_NUMBER) return a.kind == NOT_A_NUMBER ? left : right;
    if ((a.kind && b.kind) || (is_zero(a) && is_zero(b))) return to_quad(INVALID);
    struct number n = {0, a.exponent - b.exponent - 118, a.is_negative ^ b.is_negative};
    if (a.kind || is_zero(b)) n.kind = INFINITE;
    if (n.kind || b.kind) return to_quad(n);
    for (int i = 0; i <= 118; i++, a.digits <<= 1) {
        n.digits = n.digits << 1 | (a.digits >= b.digits);
        if (a.digits >= b.digits) a.digits -= b.digits;
    }
    n.digits |= a.digits != 0;
    return to_quad(n);
}

int __unordtf2(quad left, quad right) {
    wide infinity = (wide)0x7fff << 113;
    return BITS(quad, wide, left) << 1 > infinity || BITS(quad, wide, right) << 1 > infinity;
}

static int compare(quad left, quad right, int if_unordered) {
    if (__unordtf2(left, right)) return if_unordered;
    __int128 a = BITS(quad, wide, left), b = BITS(quad, wide, right);
    if (a == b || !((wide)(a | b) << 1)) return 0;
    return (a < b) != (a < 0 && b < 0) ? -1 : 1;
}

int __eqtf2(quad a, quad b) { return compare(a, b, 1); }
int __netf2(quad a, quad b) { return compare(a, b, 1); }
int __lttf2(quad a, quad b) { return compare(a, b, 1); }
int __letf2(quad a, quad b) { return compare(a, b, 1); }
int __gttf2(quad a, quad b) { return compare(a, b, -1); }
int __getf2(quad a, quad b) { return compare(a, b, -1); }

quad __extendsftf2(float x) { return to_quad(unpack(BITS(float, uint32_t, x), SINGLE)); }
quad __extenddftf2(double x) { return to_quad(unpack(BITS(double, uint64_t, x), DOUBLE)); }
float __trunctfsf2(quad x) { return BITS(uint32_t, float, pack(of(x), SINGLE)); }
double __trunctfdf2(quad x) { return BITS(uint64_t, double, pack(of(x), DOUBLE)); }

wide __fixunstfti(quad x) {
    struct number n = of(x);
    if (n.kind || n.exponent > 15) return ONE << 127;
    wide whole = n.exponent >= 0 ? n.digits << n.exponent : n.exponent > -128 ? n.digits >> -n.exponent : 0;
    return n.is_negative ? -whole : whole;
}

__int128 __fixtfti(quad x) { return __fixunstfti(x); }
int __fixtfsi(quad x) { return __fixunstfti(x); }
long __fixtfdi(quad x) { return __fixunstfti(x); }
unsigned __fixunstfsi(quad x) { return __fixunstfti(x); }
unsigned long __fixunstfdi(quad x) { return __fixunstfti(x); }
__int128 __fixdfti(double x) { return __fixunstfti(__extenddftf2(x)); }
wide __fixunsdfti(double x) { return __fixunstfti(__extenddftf2(x)); }

static struct number integer(__int128 i) { return (struct number){i < 0 ? -(wide)i : i, 0, i < 0}; }

quad __floatsitf(int i) { return to_quad(integer(i)); }
quad __floatditf(long i) { return to_quad(integer(i)); }
quad __floattitf(__int128 i) { return to_quad(integer(i)); }
quad __floatunsitf(unsigned i) { return to_quad(integer(i)); }
quad __floatunditf(unsigned long i) { return to_quad(integer(i)); }
quad __floatuntitf(wide i) { return to_quad((struct number){i}); }
double __floattidf(__int128 i) { return BITS(uint64_t, double, pack(integer(i), DOUBLE)); }
double __floatuntidf(wide i) { return BITS(uint64_t, double, pack((struct number){i}, DOUBLE)); }
