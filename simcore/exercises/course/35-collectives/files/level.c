// Reads raw readings, corrects each one, and prints how far it is from the mean of them all.
// Usage: ./level < readings.txt
#include <mpi.h>
#include <stdio.h>

#define MOST 1000
#define ROUNDS {{ rounds }}

static double corrected(double reading) {
    double value = reading;
    for (int round = 0; round < ROUNDS; round++)
        value += (reading - value * value / 500) / (ROUNDS + value);
    return value;
}

int main(int argc, char **argv) {
    int rank, size, count = 0;
    double values[MOST];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    // Only rank 0 gets standard input.
    if (rank == 0)
        while (count < MOST && scanf("%lf", &values[count]) == 1)
            count++;

    // The work starts here.
    double sum = 0;
    for (int i = 0; i < count; i++) {
        values[i] = corrected(values[i]);
        sum += values[i];
    }
    for (int i = 0; i < count; i++)
        values[i] -= sum / count;
    // The work ends here.

    if (rank == 0)
        for (int i = 0; i < count; i++)
            printf("%.4f\n", values[i]);
    MPI_Finalize();
    return 0;
}
