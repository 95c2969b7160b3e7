/* A matrix product: scatter the rows of one factor, broadcast the other, gather the result. */
#include "kernel.h"

int main(void) {
    int rank, size, n = 256;
    start(&rank, &size);
    int rows = n / size, whole = rank ? 0 : n * n;
    double *a = zeros(whole, 8), *b = zeros(n * n, 8), *c = zeros(whole, 8);
    double *my_a = zeros(rows * n, 8), *my_c = zeros(rows * n, 8);
    for (int i = 0; i < whole; i++) a[i] = i % 7, b[i] = i % 5;
    start_clock();
    MPI_Scatter(a, rows * n, MPI_DOUBLE, my_a, rows * n, MPI_DOUBLE, 0, WORLD);
    MPI_Bcast(b, n * n, MPI_DOUBLE, 0, WORLD);
    WORK for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++) my_c[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) my_c[i * n + j] += my_a[i * n + k] * b[k * n + j];
    }
    MPI_Gather(my_c, rows * n, MPI_DOUBLE, c, rows * n, MPI_DOUBLE, 0, WORLD);
    return finish(rank, c[0]);
}
