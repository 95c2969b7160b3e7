/* The game of life in strips, with MPI_Isend and MPI_Irecv for the halo rows. */
#include "kernel.h"

int main(void) {
    int rank, size, n = 512;
    start(&rank, &size);
    int rows = n / size, up = (rank + size - 1) % size, down = (rank + 1) % size;
    int *old = zeros((rows + 2) * n, 4), *new = zeros((rows + 2) * n, 4);
    for (int i = n; i < (rows + 1) * n; i++) old[i] = (rank * rows * n + i) * 2654435761u >> 30 == 0;
    start_clock();
    for (int step = 0; step < 25; step++) {
        MPI_Request requests[4];
        MPI_Irecv(old, n, MPI_INT, up, 0, WORLD, requests);
        MPI_Irecv(old + (rows + 1) * n, n, MPI_INT, down, 1, WORLD, requests + 1);
        MPI_Isend(old + rows * n, n, MPI_INT, down, 0, WORLD, requests + 2);
        MPI_Isend(old + n, n, MPI_INT, up, 1, WORLD, requests + 3);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        WORK for (int i = 1; i <= rows; i++)
            for (int j = 1; j < n - 1; j++) {
                int *cell = old + i * n + j;
                int around = cell[-n - 1] + cell[-n] + cell[-n + 1] + cell[-1] + cell[1] +
                             cell[n - 1] + cell[n] + cell[n + 1];
                new[i * n + j] = around == 3 || (around == 2 && *cell);
            }
        int *swap = old;
        old = new, new = swap;
    }
    return finish(rank, old[n + 1]);
}
