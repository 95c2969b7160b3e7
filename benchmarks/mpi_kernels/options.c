/* Prices options by random walks, with the C library's generator, logarithm and cosine. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, paths = argc > 1 ? atoi(argv[1]) : 1024;
    double mine, all = 0;
    start(&rank, &size);
    start_clock();
    for (int strike = 90; strike < 110; strike++) {
        WORK {
            unsigned seed = rank;
            mine = 0;
            for (int path = 0; path < paths / size; path++) {
                double price = 100;
                for (int month = 0; month < 12; month++) {
                    double u = (rand_r(&seed) + 1.0) / (RAND_MAX + 1.0);
                    double v = rand_r(&seed) / (double)RAND_MAX;
                    price *= exp(0.05 * sqrt(-2 * log(u)) * cos(2 * M_PI * v));
                }
                mine += fmax(price - strike, 0);
            }
        }
        MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    return finish(rank, all / paths);
}
