/* Jacobi's method on a 2-D grid of ranks, with a column datatype and a test for convergence. */
#include "kernel.h"

int main(void) {
    int rank, size, dims[2] = {0, 0}, peers[4];
    MPI_Comm grid;
    MPI_Datatype column;
    start(&rank, &size);
    MPI_Dims_create(size, 2, dims);
    MPI_Cart_create(WORLD, 2, dims, (int[]){0, 0}, 0, &grid);
    MPI_Cart_shift(grid, 0, 1, peers, peers + 1);
    MPI_Cart_shift(grid, 1, 1, peers + 2, peers + 3);
    int rows = 512 / dims[0], cols = 512 / dims[1], w = cols + 2;
    MPI_Type_vector(rows, 1, w, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    double *u = zeros((rows + 2) * w, 8), *v = zeros((rows + 2) * w, 8), change, most;
    for (int i = 0; i < (rows + 2) * w; i++) u[i] = v[i] = 1 + (i + rank) % 9;
    int inner[] = {w + 1, rows * w + 1, w + 1, w + cols};
    int outer[] = {1, (rows + 1) * w + 1, w, w + cols + 1};
    start_clock();
    for (int step = 0; step < 25; step++) {
        MPI_Request requests[8];
        for (int side = 0; side < 4; side++) {
            MPI_Datatype type = side < 2 ? MPI_DOUBLE : column;
            int count = side < 2 ? cols : 1;
            MPI_Irecv(u + outer[side], count, type, peers[side], 0, grid, requests + side);
            MPI_Isend(u + inner[side], count, type, peers[side], 0, grid, requests + 4 + side);
        }
        MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
        WORK {
            double sum = 0;
            for (int i = 1; i <= rows; i++)
                for (int c = i * w + 1; c <= i * w + cols; c++) {
                    v[c] = 0.25 * (u[c - w] + u[c + w] + u[c - 1] + u[c + 1]);
                    sum += (v[c] - u[c]) * (v[c] - u[c]);
                }
            change = sum;
        }
        if (step % 5 == 4) MPI_Allreduce(&change, &most, 1, MPI_DOUBLE, MPI_MAX, grid);
        double *swap = u;
        u = v, v = swap;
    }
    return finish(rank, most);
}
