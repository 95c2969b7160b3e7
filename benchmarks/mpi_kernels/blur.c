/* Blurs a picture of bytes: the root scatters strips with their borders, and gathers the result. */
#include "kernel.h"

int main(int argc, char **argv) {
    int rank, size, n = argc > 1 ? atoi(argv[1]) : 1024;
    start(&rank, &size);
    int rows = n / size, whole = rank ? 0 : (n + 2) * n, *counts = zeros(size, 4);
    int *starts = zeros(size, 4);
    unsigned char *picture = zeros(whole, 1), *result = zeros(whole, 1);
    unsigned char *in = zeros((rows + 2) * n, 1), *out = zeros(rows * n, 1);
    for (int i = 0; i < whole; i++) picture[i] = i * 2654435761u >> 24;
    for (int r = 0; r < size; r++) counts[r] = (rows + 2) * n, starts[r] = r * rows * n;
    start_clock();
    MPI_Scatterv(picture, counts, starts, MPI_BYTE, in, counts[rank], MPI_BYTE, 0, WORLD);
    WORK for (int y = 0; y < rows; y++)
        for (int x = 1; x < n - 1; x++) {
            int sum = 0;
            for (int dy = 0; dy < 3; dy++)
                for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * n + x + dx];
            out[y * n + x] = sum / 9;
        }
    MPI_Gather(out, rows * n, MPI_BYTE, result, rows * n, MPI_BYTE, 0, WORLD);
    return finish(rank, result[rank ? 0 : n + 1]);
}
