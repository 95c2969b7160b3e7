# A floating-point number that does not fit an integer type converts as on x86-64.
cat > c.c <<'END'
#include <math.h>
#include <stdio.h>
volatile double given[] = {-1.5, -300, 300, 70000, 3e9, 5e9, -3e9, 1e19, 2e19, -1e19, NAN, INFINITY};
int main(void) {
    for (int i = 0; i < 12; i++) {
        double d = given[i];
        float f = d;
        printf("%d %d %d %d %d %u %ld %lu, %d %u %lu, %ld\n", (signed char)d, (unsigned char)d,
               (short)d, (unsigned short)d, (int)d, (unsigned)d, (long)d, (unsigned long)d, (int)f,
               (unsigned)f, (unsigned long)f, lrint(d));
    }
    static float shades[64];
    static unsigned char pixels[64];
    for (int i = 0; i < 64; i++) shades[i] = given[i % 3];
    for (int i = 0; i < 64; i++) pixels[i] = shades[i];
    printf("%d %d %d\n", pixels[0], pixels[31], pixels[62]);
}
END
gcc c.c -lm && ./a.out | tee plain
gcc -O2 c.c -lm && ./a.out | cmp - plain
