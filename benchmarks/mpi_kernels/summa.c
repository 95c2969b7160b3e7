/* A matrix product on a grid of ranks: panels are broadcast along its rows and its columns. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 256, dims[2] = {0, 0}, width = 16;
    MPI_Comm row, column;
    start(&rank, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Comm_split(WORLD, rank / dims[1], rank, &row);
    MPI_Comm_split(WORLD, rank % dims[1], rank, &column);
    int rows = n / dims[0], cols = n / dims[1];
    double *a = zeros(rows * width, 8), *b = zeros(width * cols, 8), *c = zeros(rows * cols, 8);
    for (int i = 0; i < rows * width; i++) a[i] = i % 7;
    for (int i = 0; i < width * cols; i++) b[i] = i % 5;
    start_clock();
    for (int panel = 0; panel < n; panel += width) {
        MPI_Bcast(a, rows * width, MPI_DOUBLE, panel / cols, row);
        MPI_Bcast(b, width * cols, MPI_DOUBLE, panel / rows, column);
        WORK for (int i = 0; i < rows; i++)
            for (int j = 0; j < cols; j++)
                for (int k = 0; k < width; k++) c[i * cols + j] += a[i * width + k] * b[k * cols + j];
    }
    return finish(rank, c[1]);
}
