// Sends walkers on random walks, and counts how far from home they end.
// Usage: ./walk WALKERS SEED
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define BINS {{ bins }}
#define STEPS 1000

// Each walker has its own random numbers, so the order of the walkers does not matter.
static int walk(uint64_t state) {
    int position = 0;
    for (int step = 0; step < STEPS; step++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        position += state >> 63 ? 1 : -1;
    }
    return abs(position);
}

int main(int argc, char **argv) {
    long walkers = argc > 1 ? atol(argv[1]) : 12000;
    long seed = argc > 2 ? atol(argv[2]) : 1;
    long counts[BINS] = {0};
    long total = 0;
    int distance, bin;

    for (long i = 0; i < walkers; i++) {
        distance = walk(seed * walkers + i);
        bin = distance / 8 < BINS ? distance / 8 : BINS - 1;
        counts[bin]++;
        total += distance;
    }

    for (int b = 0; b < BINS; b++)
        printf("from %3d: %ld\n", 8 * b, counts[b]);
    printf("total distance: %ld\n", total);
    return 0;
}
