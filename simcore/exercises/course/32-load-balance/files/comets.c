// Follows each comet until it leaves, and adds up where they all end.
// Usage: ./comets COMETS SEED
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STEPS {{ pace }}

// Later comets stay longer, and some are caught by a planet for a long time.
static long stay(long comet, long seed) {
    int is_caught = (comet + seed) % 8 == 0 || (comet * comet + seed) % 31 == 0;
    return (20 + comet) * STEPS * (is_caught ? 8 : 1);
}

static long follow(long comet, long seed) {
    uint64_t place = comet * 1000003 + seed;
    for (long step = stay(comet, seed); step > 0; step--)
        place = (place ^ place >> 29) * 6364136223846793005u + 1;
    return place >> 44;
}

int main(int argc, char **argv) {
    long comets = argc > 1 ? atol(argv[1]) : 1200;
    long seed = argc > 2 ? atol(argv[2]) : 1;
    long total = 0;

    for (long i = 0; i < comets; i++)
        total += follow(i, seed);

    printf("sum of places: %ld\n", total);
    return 0;
}
