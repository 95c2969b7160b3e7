/* A master hands out the rows of a Mandelbrot picture to whichever worker is free. */
#include "kernel.h"

enum { SIDE = 400, DEPTH = 100 };
static int picture[SIDE][SIDE], row[SIDE];

static void draw(int y, int *out) {
    WORK for (int x = 0; x < SIDE; x++) {
        double a = 3.0 * x / SIDE - 2, b = 3.0 * y / SIDE - 1.5, re = 0, im = 0;
        int count = 0;
        for (; count < DEPTH && re * re + im * im < 4; count++) {
            double next = re * re - im * im + a;
            im = 2 * re * im + b, re = next;
        }
        out[x] = count;
    }
}

int main(void) {
    int rank, size, y = 0;
    MPI_Status status;
    start(&rank, &size);
    start_clock();
    if (size == 1) {
        for (; y < SIDE; y++) draw(y, picture[y]);
    } else if (rank == 0) {
        for (int worker = 1; worker < size; worker++, y++)
            MPI_Send(&y, 1, MPI_INT, worker, 0, WORLD);
        for (int done = 0; done < SIDE; done++, y++) {
            MPI_Recv(row, SIDE, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
            WORK memcpy(picture[status.MPI_TAG], row, sizeof row);
            MPI_Send(&y, 1, MPI_INT, status.MPI_SOURCE, 0, WORLD);
        }
    } else {
        while (MPI_Recv(&y, 1, MPI_INT, 0, 0, WORLD, &status), y < SIDE) {
            draw(y, row);
            MPI_Send(row, SIDE, MPI_INT, 0, y, WORLD);
        }
    }
    return finish(rank, picture[SIDE / 2][SIDE / 2]);
}
