/* Sample sort: sort, agree on splitters, exchange with MPI_Alltoallv, and sort again. */
#include "kernel.h"

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void sort(int *out, const int *in, int n) {
    WORK {
        memcpy(out, in, n * sizeof *in);
        qsort(out, n, sizeof *out, compare);
    }
}

int main(void) {
    int rank, size, samples[4], total = 0;
    start(&rank, &size);
    int n = 65536 / size, *keys = zeros(n, 4), *sorted = zeros(n, 4);
    int *in = zeros(65536, 4), *out = zeros(65536, 4), *table = zeros(12 * size, 4);
    int *counts = table, *starts = table + size, *sizes = starts + size, *places = sizes + size;
    int *gathered = places + size, *splitters = gathered + 4 * size;
    srand(rank + 1);
    for (int i = 0; i < n; i++) keys[i] = rand() % 1000000;
    start_clock();
    sort(sorted, keys, n);
    memcpy(samples, keys, sizeof samples);
    MPI_Allgather(samples, 4, MPI_INT, gathered, 4, MPI_INT, WORLD);
    sort(splitters, gathered, 4 * size);
    WORK for (int peer = 0, at = 0; peer < size; peer++) {
        starts[peer] = at;
        while (at < n && (peer == size - 1 || sorted[at] < splitters[4 * peer + 4])) at++;
        counts[peer] = at - starts[peer];
    }
    MPI_Alltoall(counts, 1, MPI_INT, sizes, 1, MPI_INT, WORLD);
    for (int peer = 0; peer < size; peer++) places[peer] = total, total += sizes[peer];
    MPI_Alltoallv(sorted, counts, starts, MPI_INT, in, sizes, places, MPI_INT, WORLD);
    sort(out, in, total);
    return finish(rank, out[0]);
}
