/* Merge sort: each rank sorts its share, and then pairs merge until rank 0 has everything. */
#include "kernel.h"

static void merge(const int *a, int m, const int *b, int n, int *out) {
    int i = 0, j = 0;
    while (i < m && j < n) *out++ = a[i] <= b[j] ? a[i++] : b[j++];
    while (i < m) *out++ = a[i++];
    while (j < n) *out++ = b[j++];
}

static void sort(int *keys, int *spare, int n) {
    if (n < 2) return;
    sort(keys, spare, n / 2), sort(keys + n / 2, spare, n - n / 2);
    merge(keys, n / 2, keys + n / 2, n - n / 2, spare);
    memcpy(keys, spare, n * sizeof *keys);
}

int main(int argc, char **argv) {
    int rank, size, total = argc > 1 ? atoi(argv[1]) : 131072;
    start(&rank, &size);
    int n = total / size, room = rank ? n * (rank & -rank) : total, *given = zeros(n, 4);
    int *keys = zeros(room, 4), *other = zeros(room, 4), *spare = zeros(room, 4);
    srand(rank + 1);
    for (int i = 0; i < n; i++) given[i] = rand();
    start_clock();
    WORK memcpy(keys, given, n * sizeof *keys), sort(keys, spare, n);
    int step = 1;
    for (; step < size && !(rank & step); step *= 2, n *= 2) {
        MPI_Recv(other, n, MPI_INT, rank + step, 0, WORLD, MPI_STATUS_IGNORE);
        WORK merge(keys, n, other, n, spare);
        int *swap = keys;
        keys = spare, spare = swap;
    }
    if (rank) MPI_Send(keys, n, MPI_INT, rank - step, 0, WORLD);
    return finish(rank, keys[n / 2]);
}
