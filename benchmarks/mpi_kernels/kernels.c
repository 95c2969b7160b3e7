/* Small parallel programs with different patterns of communication. Usage: kernels NAME
   With -DREPEAT=N each piece of work is done N times, so that SimGrid can time it exactly. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef REPEAT
#define WORK for (int again = 0; again < REPEAT; again++, ({ __asm__ volatile("" ::: "memory"); }))
#else
#define WORK
#endif
#define WORLD MPI_COMM_WORLD

static int rank, size;
static double *a, *b;

/* One rank's share of `steps` relaxation steps. */
static void compute(long steps) {
    WORK for (long i = 0; i < steps / size; i++) {
        double x = a[i & 255];
        b[i & 255] = x + (a[(i + 1) & 255] - x) / (2.5 + x * x);
    }
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    int n = 65536, next = (rank + 1) % size, previous = (rank + size - 1) % size;
    a = calloc(n, sizeof *a), b = calloc(n, sizeof *b);
    double *in = b + 256;
    MPI_Barrier(WORLD);
    double start = MPI_Wtime();
    for (int round = 0; round < 10; round++) {
        compute(1000000);
        if (!strcmp(argv[1], "dot")) {
            MPI_Allreduce(a, in, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        } else if (!strcmp(argv[1], "histogram")) {
            MPI_Allreduce(a, in, 4096, MPI_DOUBLE, MPI_SUM, WORLD);
        } else if (!strcmp(argv[1], "allgather")) {
            MPI_Allgather(a, 8192 / size, MPI_DOUBLE, in, 8192 / size, MPI_DOUBLE, WORLD);
        } else if (!strcmp(argv[1], "bcast")) {
            MPI_Bcast(in, 6000, MPI_DOUBLE, round % size, WORLD);
        } else if (!strcmp(argv[1], "scatter")) {
            MPI_Scatter(a, 32768 / size, MPI_DOUBLE, in, 32768 / size, MPI_DOUBLE, 0, WORLD);
            compute(1000000);
            MPI_Gather(in, 32768 / size, MPI_DOUBLE, a, 32768 / size, MPI_DOUBLE, 0, WORLD);
        } else if (!strcmp(argv[1], "alltoall")) {
            MPI_Alltoall(a, 16384 / size, MPI_DOUBLE, in, 16384 / size, MPI_DOUBLE, WORLD);
        } else {
            MPI_Sendrecv(a, 10000, MPI_DOUBLE, next, 0, in, 10000, MPI_DOUBLE, previous, 0, WORLD,
                         MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(WORLD);
    if (rank == 0) printf("elapsed %.9f\n", MPI_Wtime() - start);
    MPI_Finalize();
    return 0;
}
