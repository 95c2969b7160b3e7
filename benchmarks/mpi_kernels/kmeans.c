/* k-means: each rank assigns its points, and MPI_Allreduce adds up the new centres. */
#include "kernel.h"

enum { K = 16, D = 4 };
static double centres[K][D], sums[K][D + 1], totals[K][D + 1];

int main(void) {
    int rank, size;
    start(&rank, &size);
    int n = 16384 / size;
    double *points = zeros(n * D, 8);
    for (int i = 0; i < n * D; i++) points[i] = (1L * rank * n * D + i) * 7919 % 1009;
    for (int i = 0; i < K * D; i++) centres[i / D][i % D] = i * 613 % 1009;
    start_clock();
    for (int step = 0; step < 10; step++) {
        WORK {
            memset(sums, 0, sizeof sums);
            for (double *p = points; p < points + n * D; p += D) {
                int best = 0;
                double least = 1e300;
                for (int k = 0; k < K; k++) {
                    double far = 0;
                    for (int d = 0; d < D; d++) far += pow(p[d] - centres[k][d], 2);
                    if (far < least) least = far, best = k;
                }
                for (int d = 0; d < D; d++) sums[best][d] += p[d];
                sums[best][D]++;
            }
        }
        MPI_Allreduce(sums, totals, K * (D + 1), MPI_DOUBLE, MPI_SUM, WORLD);
        WORK for (int k = 0; k < K; k++)
            for (int d = 0; d < D; d++) centres[k][d] = totals[k][d] / (totals[k][D] + 1e-9);
    }
    return finish(rank, centres[0][0]);
}
