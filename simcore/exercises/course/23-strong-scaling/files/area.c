// Estimates the area of the Mandelbrot set by testing a square grid of points.
// Usage: ./area ROWS
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define DEPTH {{ depth }}

static int is_inside(double x, double y) {
    double re = 0, im = 0;
    for (int step = 0; step < DEPTH; step++) {
        double next = re * re - im * im + x;
        im = 2 * re * im + y;
        re = next;
        if (re * re + im * im > 4)
            return 0;
    }
    return 1;
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rows = argc > 1 ? atoi(argv[1]) : 160;
    double began = MPI_Wtime(), cell = 2.5 / rows;

    long inside = 0;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < rows; column++)
            inside += is_inside(-2 + (column + 0.5) * cell, -1.25 + (row + 0.5) * cell);
    long total = inside;

    if (rank == 0) {
        printf("%ld points inside, area %.6f\n", total, total * cell * cell);
        fprintf(stderr, "%d ranks took %.2f s\n", size, MPI_Wtime() - began);
    }
    MPI_Finalize();
    return 0;
}
