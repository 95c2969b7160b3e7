/* Lennard-Jones forces within a cut-off. MPI_Allgather shares the positions at each step. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 640;
    start(&rank, &size);
    int share = n / size;
    double (*all)[3] = zeros(n, sizeof *all), (*mine)[3] = zeros(share, sizeof *mine);
    for (int i = 0; i < n; i++) all[i][0] = i % 8, all[i][1] = i / 8 % 8, all[i][2] = i / 64;
    start_clock();
    for (int step = 0; step < 10; step++) {
        WORK for (int i = 0; i < share; i++) {
            double *own = all[rank * share + i], force[3] = {0};
            for (int j = 0; j < n; j++) {
                double d[3], r2 = 0;
                for (int k = 0; k < 3; k++) d[k] = own[k] - all[j][k], r2 += d[k] * d[k];
                if (r2 == 0 || r2 > 9) continue;
                double r6 = 1 / (r2 * r2 * r2), push = 24 * r6 * (2 * r6 - 1) / r2;
                for (int k = 0; k < 3; k++) force[k] += push * d[k];
            }
            for (int k = 0; k < 3; k++) mine[i][k] = own[k] + 1e-6 * force[k];
        }
        MPI_Allgather(mine, 3 * share, MPI_DOUBLE, all, 3 * share, MPI_DOUBLE, WORLD);
    }
    return finish(rank, all[0][0]);
}
