/* Power iteration: a dense matrix in blocks of rows, and MPI_Allgather for the vector. */
#include "kernel.h"

int main(void) {
    int rank, size, n = 768;
    start(&rank, &size);
    int rows = n / size;
    double *a = zeros(rows * n, sizeof *a), *x = zeros(n, sizeof *x), *y = zeros(rows, sizeof *y);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = (1.0 + (rank * rows + i + j) % 7) / (4 * n);
    for (int j = 0; j < n; j++) x[j] = 1;
    start_clock();
    for (int step = 0; step < 20; step++) {
        WORK for (int i = 0; i < rows; i++) {
            double sum = 0;
            for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
            y[i] = sum;
        }
        MPI_Allgather(y, rows, MPI_DOUBLE, x, rows, MPI_DOUBLE, WORLD);
    }
    return finish(rank, x[0]);
}
