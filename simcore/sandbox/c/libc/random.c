/* glibc's sequences: rand and random add the numbers 31 and 3 places back. */
#include <stdlib.h>

#include "host.h"

enum { DEGREE = 31, GAP = 3 };

static uint32_t state[DEGREE];
static int position = -1;
static volatile int lock;

static long next(void) {
    uint32_t sum = state[(position + GAP) % DEGREE] += state[position];
    position = (position + 1) % DEGREE;
    return sum >> 1;
}

static void seed_with(unsigned seed) {
    int32_t word = state[0] = seed ? seed : 1;
    for (int i = 1; i < DEGREE; i++) {
        word = 16807L * word % 2147483647;
        state[i] = word += word < 0 ? 2147483647 : 0;
    }
    position = 0;
    for (int i = 0; i < 10 * DEGREE; i++) next();
}

void srandom(unsigned seed) {
    __lock(&lock);
    seed_with(seed);
    __unlock(&lock);
}

long random(void) {
    __lock(&lock);
    if (position < 0) seed_with(1);
    long number = next();
    __unlock(&lock);
    return number;
}

void srand(unsigned seed) { srandom(seed); }
int rand(void) { return random(); }

/* Three steps of the C standard's example give 11, 10 and 10 bits. */
int rand_r(unsigned *seed) {
    int number = 0;
    for (int step = 0; step < 3; step++) {
        *seed = *seed * 1103515245 + 12345;
        number = number << 10 ^ (*seed >> 16) % (step ? 1024 : 2048);
    }
    return number;
}
