// Follows neutrons through a reactor. Every rank needs the whole table of materials.
// Usage: ./reactor, with the number of neutrons and a seed in reactor.in
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define TABLE_BYTES ({{ table }} << 20)
#define ENTRY_BYTES 4096
#define COLLISIONS 40

static uint64_t mixed(uint64_t state, int rounds) {
    while (rounds--)
        state = (state ^ state >> 29) * 6364136223846793005u + 1;
    return state;
}

static long follow(uint64_t state, const unsigned char *table) {
    for (int collision = 0; collision < COLLISIONS; collision++)
        state = mixed(state + table[(state >> 40) % (TABLE_BYTES / ENTRY_BYTES) * ENTRY_BYTES], 500);
    return state >> 44;
}

int main(int argc, char **argv) {
    int rank, size, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long neutrons, seed;
    FILE *input = fopen("reactor.in", "r");
    if (!input || fscanf(input, "%ld %ld", &neutrons, &seed) != 2) {
        fprintf(stderr, "cannot read reactor.in\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }

    unsigned char *table = malloc(TABLE_BYTES);
    for (long at = 0; at < TABLE_BYTES; at += ENTRY_BYTES)
        table[at] = mixed(seed + at, 2) >> 56;

    long sum = 0, total;
    for (long i = rank; i < neutrons; i += size)
        sum += follow(seed * neutrons + i, table);

    MPI_Reduce(&sum, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total energy %ld\n", total);
    MPI_Finalize();
    return 0;
}
