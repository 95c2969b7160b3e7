/* Shortest paths between all pairs: the owner of each row broadcasts it in turn. */
#include "kernel.h"

int main(void) {
    int rank, size, n = 256;
    start(&rank, &size);
    int rows = n / size, *d = zeros(rows * n, 4), *row = zeros(n, 4);
    for (int i = 0; i < rows * n; i++) d[i] = 1 + (1L * rank * rows * n + i) * 7919 % 1009;
    start_clock();
    for (int k = 0; k < n; k++) {
        if (k / rows == rank) memcpy(row, d + k % rows * n, n * sizeof *row);
        MPI_Bcast(row, n, MPI_INT, k / rows, WORLD);
        WORK for (int i = 0; i < rows; i++)
            for (int j = 0; j < n; j++) {
                int through = d[i * n + k] + row[j];
                d[i * n + j] = through < d[i * n + j] ? through : d[i * n + j];
            }
    }
    return finish(rank, d[1]);
}
