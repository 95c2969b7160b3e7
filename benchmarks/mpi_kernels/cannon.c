/* A matrix product by dot products, while blocks of one factor's columns go round a ring. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 256;
    start(&rank, &size);
    int rows = n / size;
    double *a = zeros(rows * n, 8), *c = zeros(rows * n, 8);
    double *b = zeros(rows * n, 8), *coming = zeros(rows * n, 8);
    for (int i = 0; i < rows * n; i++) a[i] = (i + rank) % 7, b[i] = (i + rank) % 5;
    start_clock();
    for (int step = 0; step < size; step++) {
        MPI_Request requests[2];
        MPI_Irecv(coming, rows * n, MPI_DOUBLE, (rank + 1) % size, 0, WORLD, requests);
        MPI_Isend(b, rows * n, MPI_DOUBLE, (rank + size - 1) % size, 0, WORLD, requests + 1);
        int first = (rank + step) % size * rows;
        WORK for (int i = 0; i < rows; i++)
            for (int j = 0; j < rows; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += a[i * n + k] * b[j * n + k];
                c[i * n + first + j] = sum;
            }
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        double *swap = b;
        b = coming, coming = swap;
    }
    return finish(rank, c[0]);
}
