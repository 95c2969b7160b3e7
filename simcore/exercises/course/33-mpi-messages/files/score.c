// Reads keys from standard input, and prints the score of each in the same order.
// Usage: ./score < keys.txt
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

#define MOST_KEYS 1000
#define ROUNDS {{ rounds }}

static long score(long key) {
    uint64_t state = key;
    for (int round = 0; round < ROUNDS; round++)
        state = (state ^ state >> 29) * 6364136223846793005u + 1;
    return state >> 44;
}

int main(int argc, char **argv) {
    int rank, size, count = 0;
    long keys[MOST_KEYS], scores[MOST_KEYS];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    // Only rank 0 gets standard input.
    if (rank == 0)
        while (count < MOST_KEYS && scanf("%ld", &keys[count]) == 1)
            count++;

    for (int i = 0; i < count; i++) scores[i] = score(keys[i]);

    if (rank == 0)
        for (int i = 0; i < count; i++)
            printf("%ld scores %ld\n", keys[i], scores[i]);
    MPI_Finalize();
    return 0;
}
