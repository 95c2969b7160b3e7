/* Each rank counts its random numbers in many bins, and a large MPI_Reduce adds them up. */
#include "kernel.h"

int main(void) {
    int rank, size, bins = 16384;
    start(&rank, &size);
    long *mine = zeros(bins, sizeof *mine), *all = zeros(bins, sizeof *all);
    start_clock();
    WORK {
        unsigned long state = rank + 1;
        memset(mine, 0, bins * sizeof *mine);
        for (int i = 0; i < 8000000 / size; i++) {
            state = state * 6364136223846793005UL + 1442695040888963407UL;
            mine[state >> 50]++;
        }
    }
    MPI_Reduce(mine, all, bins, MPI_LONG, MPI_SUM, 0, WORLD);
    return finish(rank, all[0]);
}
