/* Logistic regression: each rank has some samples, and MPI_Allreduce adds up the gradient. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, samples = 2048, d = argc > 1 ? atoi(argv[1]) : 200;
    start(&rank, &size);
    int n = samples / size;
    float *x = zeros(n * d, 4), *w = zeros(d, 4), *next = zeros(d, 4);
    float *mine = zeros(d, 4), *all = zeros(d, 4);
    for (int i = 0; i < n * d; i++) x[i] = ((rank * n * d + i) * 37 % 101 - 50) / 100.0;
    start_clock();
    for (int epoch = 0; epoch < 15; epoch++) {
        WORK {
            memset(mine, 0, d * sizeof *mine);
            for (int i = 0; i < n; i++) {
                float z = 0;
                for (int j = 0; j < d; j++) z += w[j] * x[i * d + j];
                float error = 1 / (1 + expf(-z)) - i % 2;
                for (int j = 0; j < d; j++) mine[j] += error * x[i * d + j];
            }
        }
        MPI_Allreduce(mine, all, d, MPI_FLOAT, MPI_SUM, WORLD);
        WORK for (int j = 0; j < d; j++) next[j] = w[j] - all[j] / samples;
        float *swap = w;
        w = next, next = swap;
    }
    return finish(rank, w[0]);
}
