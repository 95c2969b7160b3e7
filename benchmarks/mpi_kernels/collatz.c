/* The longest Collatz sequence below a limit, with the numbers dealt out in turn. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, limit = argc > 1 ? atoi(argv[1]) : 40000, mine, all = 0;
    start(&rank, &size);
    start_clock();
    WORK {
        mine = 0;
        for (long first = 1 + rank; first < limit; first += size) {
            int steps = 0;
            for (long n = first; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
            if (steps > mine) mine = steps;
        }
    }
    MPI_Reduce(&mine, &all, 1, MPI_INT, MPI_MAX, 0, WORLD);
    return finish(rank, all);
}
