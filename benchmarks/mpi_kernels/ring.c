/* Nearest neighbours: blocks of points go round a ring, and meet every rank's own. */
#include "kernel.h"

int main(void) {
    int rank, size;
    start(&rank, &size);
    int n = 3072 / size, next = (rank + 1) % size, previous = (rank + size - 1) % size;
    float *own = zeros(3 * n, 4), *guest = zeros(3 * n, 4), *nearest = zeros(n, 4);
    for (int i = 0; i < 3 * n; i++) own[i] = guest[i] = (3L * n * rank + i) * 7919 % 1009;
    for (int i = 0; i < n; i++) nearest[i] = 1e9f;
    start_clock();
    for (int step = 0; step < size; step++) {
        WORK for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                float dx = own[3 * i] - guest[3 * j], dy = own[3 * i + 1] - guest[3 * j + 1];
                float dz = own[3 * i + 2] - guest[3 * j + 2], squared = dx * dx + dy * dy + dz * dz;
                if (squared > 0 && squared < nearest[i]) nearest[i] = squared;
            }
        MPI_Sendrecv_replace(guest, 3 * n, MPI_FLOAT, next, 0, previous, 0, WORLD,
                             MPI_STATUS_IGNORE);
    }
    return finish(rank, nearest[0]);
}
