/* What the kernels share. Each is a small program of the kind that a course sets. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With -DREPEAT=N each piece of work is done N times, to the same effect, so SMPI can time it. */
#ifdef REPEAT
#define WORK for (int again = 0; again < REPEAT; again++, ({ __asm__ volatile("" ::: "memory"); }))
#else
#define WORK
#endif
#define WORLD MPI_COMM_WORLD

static double began;

static void start(int *rank, int *size) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, rank);
    MPI_Comm_size(WORLD, size);
}

/* Zeros that have been written, so that no page is first touched while the clock runs. */
static void *zeros(size_t count, size_t size) {
    volatile char *memory = calloc(count + 1, size);
    for (size_t at = 0; at < count * size; at += 1024) memory[at] = 0;
    return (void *)memory;
}

static void start_clock(void) {
    MPI_Barrier(WORLD);
    began = MPI_Wtime();
}

static int finish(int rank, double result) {
    MPI_Barrier(WORLD);
    if (rank == 0) printf("result %g\nelapsed %.9f\n", result, MPI_Wtime() - began);
    return MPI_Finalize();
}
