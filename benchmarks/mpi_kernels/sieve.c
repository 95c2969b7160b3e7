/* The sieve of Eratosthenes in blocks. Rank 0 finds each prime, and broadcasts it. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, limit = argc > 1 ? atoi(argv[1]) : 4000000, prime = 2, mine, all = 0;
    start(&rank, &size);
    long low = 2 + 1L * rank * (limit - 1) / size;
    int n = 2 + 1L * (rank + 1) * (limit - 1) / size - low;
    char *marked = zeros(n, 1);
    start_clock();
    while (prime * prime <= limit) {
        long first = prime * prime > low ? prime * prime - low : (prime - low % prime) % prime;
        WORK for (long i = first; i < n; i += prime) marked[i] = 1;
        if (!rank) while (marked[++prime - 2]) {}
        MPI_Bcast(&prime, 1, MPI_INT, 0, WORLD);
    }
    WORK {
        mine = 0;
        for (int i = 0; i < n; i++) mine += !marked[i];
    }
    MPI_Reduce(&mine, &all, 1, MPI_INT, MPI_SUM, 0, WORLD);
    return finish(rank, all);
}
