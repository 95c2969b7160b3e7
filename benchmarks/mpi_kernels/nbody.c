/* Gravity between all pairs: the root broadcasts the positions, and gathers the new ones. */
#include "kernel.h"

typedef struct { double x, y, z, mass; } Body;

int main(void) {
    int rank, size, n = 768;
    start(&rank, &size);
    int share = n / size;
    Body *all = zeros(n, sizeof *all), *mine = zeros(share, sizeof *mine);
    for (int i = 0; i < n; i++) all[i] = (Body){i % 11, i % 13, i % 17, 1 + i % 3};
    start_clock();
    for (int step = 0; step < 5; step++) {
        MPI_Bcast(all, 4 * n, MPI_DOUBLE, 0, WORLD);
        WORK for (int i = 0; i < share; i++) {
            Body b = all[rank * share + i];
            double ax = 0, ay = 0, az = 0;
            for (int j = 0; j < n; j++) {
                double dx = all[j].x - b.x, dy = all[j].y - b.y, dz = all[j].z - b.z;
                double squared = dx * dx + dy * dy + dz * dz + 0.01;
                double pull = all[j].mass / (squared * sqrt(squared));
                ax += pull * dx, ay += pull * dy, az += pull * dz;
            }
            mine[i] = (Body){b.x + 1e-3 * ax, b.y + 1e-3 * ay, b.z + 1e-3 * az, b.mass};
        }
        MPI_Gather(mine, 4 * share, MPI_DOUBLE, all, 4 * share, MPI_DOUBLE, 0, WORLD);
    }
    return finish(rank, all[0].x);
}
