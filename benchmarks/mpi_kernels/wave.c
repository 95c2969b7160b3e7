/* A vibrating string in pieces: blocking sends to the neighbours, the even ranks first. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, points = argc > 1 ? atoi(argv[1]) : 98304;
    start(&rank, &size);
    int n = points / size, left = rank ? rank - 1 : MPI_PROC_NULL;
    int right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    double *old = zeros(n + 2, 8), *now = zeros(n + 2, 8), *next = zeros(n + 2, 8);
    for (int i = 1; i <= n; i++) old[i] = now[i] = sin(6.28 * (rank * n + i) / points) + 2;
    start_clock();
    for (int step = 0; step < 80; step++) {
        for (int turn = 0; turn < 2; turn++)
            if (turn == rank % 2) {
                MPI_Send(now + 1, 1, MPI_DOUBLE, left, 0, WORLD);
                MPI_Send(now + n, 1, MPI_DOUBLE, right, 0, WORLD);
            } else {
                MPI_Recv(now + n + 1, 1, MPI_DOUBLE, right, 0, WORLD, MPI_STATUS_IGNORE);
                MPI_Recv(now, 1, MPI_DOUBLE, left, 0, WORLD, MPI_STATUS_IGNORE);
            }
        WORK for (int i = 1; i <= n; i++)
            next[i] = 2 * now[i] - old[i] + 0.09 * (now[i - 1] - 2 * now[i] + now[i + 1]);
        double *swap = old;
        old = now, now = next, next = swap;
    }
    return finish(rank, now[1]);
}
