// Passes blocks of numbers round a ring of ranks, so that each rank meets every block.
// Usage: ./ring LENGTH SEED
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WEIGHT {{ weight }}

// Sends `out` to the rank on the right, and fills `in` from the rank on the left.
static void pass(long *out, long *in, int length, int rank, int size) {
    int right = (rank + 1) % size, left = (rank + size - 1) % size;
    MPI_Sendrecv(out, length, MPI_LONG, right, 0, in, length, MPI_LONG, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int length = argc > 1 ? atoi(argv[1]) : 100;
    long seed = argc > 2 ? atol(argv[2]) : 1;
    long *held = malloc(length * sizeof *held), *next = malloc(length * sizeof *next);
    for (int i = 0; i < length; i++)
        held[i] = (seed + i) * (rank + WEIGHT) % 1009;

    long sum = 0, total;
    for (int step = 0; step < size; step++) {
        for (int i = 0; i < length; i++)
            sum += held[i] ^ (rank * 64 + step);
        if (step + 1 < size) {
            pass(held, next, length, rank, size);
            long *spare = held;
            held = next;
            next = spare;
        }
    }

    MPI_Reduce(&sum, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total %ld\n", total);
    MPI_Finalize();
    return 0;
}
