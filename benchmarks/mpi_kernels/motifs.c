/* Counts near matches of some words in a text, which the root scatters. */
#include "kernel.h"

enum { WORDS = 8, LETTERS = 12 };

int main(int argc, char **argv) {
    int rank, size, total = argc > 1 ? atoi(argv[1]) : 262144, mine[WORDS], all[WORDS] = {0};
    start(&rank, &size);
    int n = total / size, length = argc > 2 ? atoi(argv[2]) : LETTERS;
    char *text = zeros(total, 1), *own = zeros(n, 1), words[WORDS][LETTERS];
    for (int i = 0; i < total && !rank; i++) text[i] = "ACGT"[rand() % 4];
    memcpy(words, text, sizeof words);
    start_clock();
    MPI_Bcast(words, sizeof words, MPI_CHAR, 0, WORLD);
    MPI_Scatter(text, n, MPI_CHAR, own, n, MPI_CHAR, 0, WORLD);
    WORK for (int w = 0; w < WORDS; w++) {
        mine[w] = 0;
        for (int at = 0; at + length <= n; at++) {
            int wrong = 0;
            for (int k = 0; k < length; k++) wrong += own[at + k] != words[w][k];
            mine[w] += wrong <= 3;
        }
    }
    MPI_Reduce(mine, all, WORDS, MPI_INT, MPI_SUM, 0, WORLD);
    return finish(rank, all[0]);
}
