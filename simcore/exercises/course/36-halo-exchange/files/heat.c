// Lets heat spread through a plate whose edges are kept at zero.
// Usage: ./heat ROWS SEED
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define COLUMNS {{ columns }}
#define STEPS 12

typedef double Row[COLUMNS];

static double at_start(long row, long column, long seed) {
    return (row * row * 31 + column * seed) % 101;
}

// A hot plate conducts better.
static double flow(double from, double to) {
    return (from - to) * (from + to + 50) / (4 * (from + to) + 600);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rows = argc > 1 ? atoi(argv[1]) : 240;
    long seed = argc > 2 ? atol(argv[2]) : 7;

    // This rank has `mine` rows of the plate, from its row `first` on. They are rows 1 to `mine`
    // of the arrays. Rows 0 and `mine + 1` are the halo.
    int first = 0, mine = rows;
    Row *now = calloc(mine + 2, sizeof(Row)), *next = calloc(mine + 2, sizeof(Row));
    for (int r = 1; r <= mine; r++)
        for (int c = 1; c < COLUMNS - 1; c++)
            now[r][c] = at_start(first + r - 1, c, seed);

    for (int step = 0; step < STEPS; step++) {
        for (int r = 1; r <= mine; r++)
            for (int c = 1; c < COLUMNS - 1; c++) {
                double here = now[r][c];
                next[r][c] = here + flow(now[r - 1][c], here) + flow(now[r + 1][c], here)
                                  + flow(now[r][c - 1], here) + flow(now[r][c + 1], here);
            }
        Row *spare = now;
        now = next;
        next = spare;
    }

    double squares = 0;
    for (int r = 1; r <= mine; r++)
        for (int c = 0; c < COLUMNS; c++)
            squares += now[r][c] * now[r][c];
    double total = squares;

    if (rank == 0)
        printf("sum of squares %.4f\n", total);
    MPI_Finalize();
    return 0;
}
