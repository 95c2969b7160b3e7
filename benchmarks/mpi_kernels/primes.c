/* Counting primes by trial division, dealt out in blocks, so that the last rank has most to do. */
#include "kernel.h"

int main(void) {
    int rank, size, limit = 0, mine = 0, all = 0;
    start(&rank, &size);
    start_clock();
    if (rank == 0) limit = 150000;
    MPI_Bcast(&limit, 1, MPI_INT, 0, WORLD);
    WORK {
        mine = 0;
        for (int n = 2 + 1L * limit * rank / size; n < 2 + 1L * limit * (rank + 1) / size; n++) {
            int divisor = 2;
            while (divisor * divisor <= n && n % divisor) divisor++;
            mine += divisor * divisor > n;
        }
    }
    MPI_Reduce(&mine, &all, 1, MPI_INT, MPI_SUM, 0, WORLD);
    return finish(rank, all);
}
