/* PageRank: a sparse matrix in rows, MPI_Allgatherv for the ranks of the pages, and a norm. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, pages = argc > 1 ? atoi(argv[1]) : 8000, links = 0;
    start(&rank, &size);
    int *counts = zeros(size, 4), *firsts = zeros(size, 4);
    for (int r = 0; r < size; r++)
        firsts[r] = pages * r / size, counts[r] = pages * (r + 1) / size - firsts[r];
    int n = counts[rank], *starts = zeros(n + 1, 4), *from = zeros(128 * n, 4);
    float *all = zeros(pages, 4), *mine = zeros(n, 4), *weight = zeros(128 * n, 4), change, total;
    for (int i = 0; i < n; starts[++i] = links)
        for (int k = 0, page = firsts[rank] + i; k < 64 + page % 64; k++, links++)
            from[links] = (page * 31 + k * 7919) % pages, weight[links] = 0.01;
    for (int i = 0; i < pages; i++) all[i] = 1;
    start_clock();
    for (int step = 0; step < 10; step++) {
        WORK {
            change = 0;
            for (int i = 0; i < n; i++) {
                float sum = 0;
                for (int k = starts[i]; k < starts[i + 1]; k++) sum += weight[k] * all[from[k]];
                mine[i] = 0.15f + 0.85f * sum;
                change += fabsf(mine[i] - all[firsts[rank] + i]);
            }
        }
        MPI_Allgatherv(mine, n, MPI_FLOAT, all, counts, firsts, MPI_FLOAT, WORLD);
        MPI_Allreduce(&change, &total, 1, MPI_FLOAT, MPI_SUM, WORLD);
    }
    return finish(rank, total);
}
