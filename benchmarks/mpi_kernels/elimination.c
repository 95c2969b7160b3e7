/* Gaussian elimination, with the rows dealt out in turn and each pivot's row broadcast. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 384;
    start(&rank, &size);
    int rows = n / size;
    double *a = zeros(rows * n, 8), *pivot = zeros(n, 8), *factors = zeros(rows, 8);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++) a[i * n + j] = i * size + rank == j ? 1e6 : 1 + (i + j) % 3;
    start_clock();
    for (int k = 0; k < n; k++) {
        if (k % size == rank) memcpy(pivot + k, a + k / size * n + k, (n - k) * sizeof *a);
        MPI_Bcast(pivot + k, n - k, MPI_DOUBLE, k % size, WORLD);
        WORK for (int i = (k + size - rank) / size; i < rows; i++) {
            double factor = factors[i] = a[i * n + k] / pivot[k];
            for (int j = k + 1; j < n; j++) a[i * n + j] -= factor * pivot[j];
        }
    }
    return finish(rank, a[0]);
}
