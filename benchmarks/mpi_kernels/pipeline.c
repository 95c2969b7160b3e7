/* Edit distance as a pipeline: each rank has some columns, and passes bands of rows to the next. */
#include "kernel.h"

enum { N = 2048, BAND = 64 };
static int from_left[BAND + 1], to_right[BAND + 1];

int main(void) {
    int rank, size;
    start(&rank, &size);
    int n = N / size, *above = zeros(n + 1, 4), *row = zeros(n + 1, 4);
    int left = rank ? rank - 1 : MPI_PROC_NULL, right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    char *text = zeros(n + 1, 1);
    for (int j = 0; j <= n; j++) above[j] = rank * n + j, text[j] = above[j] * 7919 % 1009 % 4;
    start_clock();
    for (int top = 0; top < N; top += BAND) {
        for (int i = 0; i <= BAND && !rank; i++) from_left[i] = top + i;
        MPI_Recv(from_left, BAND + 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
        WORK {
            memcpy(row, above, (n + 1) * sizeof *row);
            for (int i = 1; i <= BAND; i++) {
                int corner = row[0];
                row[0] = from_left[i];
                for (int j = 1; j <= n; j++) {
                    int change = corner + (text[j] != (top + i) % 4);
                    int gap = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
                    corner = row[j], row[j] = change < gap ? change : gap;
                }
                to_right[i] = row[n];
            }
        }
        int *swap = above;
        above = row, row = swap;
        MPI_Send(to_right, BAND + 1, MPI_INT, right, 0, WORLD);
    }
    return finish(rank, above[n]);
}
