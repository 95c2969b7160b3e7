// Compiled with: mpicxx -O2 -fopenmp tour.cpp -o tour
#include <cmath>
#include <cstdio>
#include <iostream>
#include <mpi.h>
#include <stdexcept>
#include <string>

thread_local int own = 5;

int main(int argc, char **argv) {
    int sum = 0, all = 0;
    MPI_Init(&argc, &argv);
#pragma omp parallel num_threads(3) reduction(+ : sum)
    try {
        own += std::stoi("x");
    } catch (const std::invalid_argument &) {
        sum += ++own;
    }
    MPI_Allreduce(&sum, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    std::cout << all << ' ' << std::exp(argc) << std::endl;
    std::fputs("done\n", stdout);
    return MPI_Finalize();
}
