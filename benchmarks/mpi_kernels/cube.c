/* Heat in a cube: seven-point sweeps over slabs, which swap whole planes with MPI_Sendrecv. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 40;
    start(&rank, &size);
    int planes = 256 / size, area = n * n, below = rank ? rank - 1 : MPI_PROC_NULL;
    int above = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    double *u = zeros((planes + 2) * area, 8), *v = zeros((planes + 2) * area, 8);
    for (int i = 0; i < (planes + 2) * area; i++) u[i] = v[i] = 1 + (i + rank) % 13;
    start_clock();
    for (int step = 0; step < 20; step++) {
        MPI_Sendrecv(u + area, area, MPI_DOUBLE, below, 0, u + (planes + 1) * area, area,
                     MPI_DOUBLE, above, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(u + planes * area, area, MPI_DOUBLE, above, 1, u, area, MPI_DOUBLE, below, 1,
                     WORLD, MPI_STATUS_IGNORE);
        WORK for (int z = 1; z <= planes; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++) {
                    int c = z * area + y * n + x;
                    double around = u[c - 1] + u[c + 1] + u[c - n] + u[c + n];
                    v[c] = 0.4 * u[c] + 0.1 * (around + u[c - area] + u[c + area]);
                }
        double *swap = u;
        u = v, v = swap;
    }
    return finish(rank, u[area + n + 1]);
}
