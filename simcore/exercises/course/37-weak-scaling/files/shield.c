// Fires particles at a shield, and adds up how deep they get.
// Usage: ./shield PARTICLES SEED
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define BOUNCES {{ bounces }}
#define FACTOR 6364136223846793005u

// All particles come from one stream of random numbers, one number each.
static uint64_t next(uint64_t state) {
    return state * FACTOR + 1;
}

// Gives what `count` calls of `next` would, in about log2(count) steps.
uint64_t jump(uint64_t state, long count) {
    for (uint64_t factor = FACTOR, term = 1; count > 0; count /= 2) {
        if (count % 2)
            state = state * factor + term;
        term *= factor + 1;
        factor *= factor;
    }
    return state;
}

static long depth(uint64_t particle) {
    for (int bounce = 0; bounce < BOUNCES; bounce++)
        particle = (particle ^ particle >> 29) * FACTOR;
    return particle >> 54;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long particles = argc > 1 ? atol(argv[1]) : 100000;
    uint64_t state = argc > 2 ? atol(argv[2]) : 1;
    double began = MPI_Wtime();

    long sum = 0;
    for (long i = 0; i < particles; i++) {
        state = next(state);
        sum += depth(state);
    }
    long total = sum;

    if (rank == 0) {
        printf("total depth %ld\n", total);
        fprintf(stderr, "%d ranks took %.3f s\n", size, MPI_Wtime() - began);
    }
    MPI_Finalize();
    return 0;
}
