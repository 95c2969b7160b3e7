/* A table of the running integral of a function, with MPI_Exscan, gathered by the root. */
#include "kernel.h"

int main(void) {
    int rank, size, steps = 64;
    start(&rank, &size);
    int n = 8192 / size;
    double *own = zeros(n, 8), *shifted = zeros(n, 8), *all = zeros(8192, 8), before = 0;
    double h = 1e-5;
    start_clock();
    WORK {
        double sum = 0;
        for (int i = 0; i < n; i++) {
            for (int s = 0; s < steps; s++) {
                double x = h * ((rank * n + i) * steps + s);
                sum += h * sin(x) * exp(-x);
            }
            own[i] = sum;
        }
    }
    MPI_Exscan(own + n - 1, &before, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    WORK for (int i = 0; i < n; i++) shifted[i] = own[i] + (rank ? before : 0);
    MPI_Gather(shifted, n, MPI_DOUBLE, all, n, MPI_DOUBLE, 0, WORLD);
    return finish(rank, all[8191]);
}
