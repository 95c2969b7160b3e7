# Sends that do not wait, scans, and the rarer forms of exchanges, windows and files.
cat > variants.c <<'END'
#include <mpi.h>
#include <stdio.h>
#define W MPI_COMM_WORLD
int main(void) {
    int rank, size, got[40], sum = 0, before = 0, flag = 0, cell = 0, count;
    MPI_Request requests[40];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(W, &rank);
    MPI_Comm_size(W, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (int i = 0; i < 40; i++) MPI_Isend(&i, 1, MPI_INT, next, 0, W, requests + i);
    for (int i = 0; i < 40; i++) MPI_Recv(got + i, 1, MPI_INT, previous, 0, W, MPI_STATUS_IGNORE);
    MPI_Waitall(40, requests, MPI_STATUSES_IGNORE);
    MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, W);
    MPI_Exscan(&rank, &before, 1, MPI_INT, MPI_SUM, W);

    MPI_Comm ring;
    struct { int whole; double half; } out = {rank, rank + 0.5}, in;
    MPI_Cart_create(W, 1, &size, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoallw(&out, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
        &in, (int[]){1, 1}, (MPI_Aint[]){8, 0}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, ring);

    MPI_Win window;
    MPI_Group all;
    MPI_Comm_group(W, &all);
    MPI_Win_create(&cell, 4, 4, MPI_INFO_NULL, W, &window);
    MPI_Win_post(all, 0, window);
    MPI_Win_start(all, 0, window);
    MPI_Accumulate(&rank, 1, MPI_INT, size - 1, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_complete(window);
    while (!flag) MPI_Win_test(window, &flag);
    MPI_Win_free(&window);

    MPI_File file;
    MPI_Status status;
    char letters[] = {'a' + rank, '\n'};
    MPI_File_open(W, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all_begin(file, 2 * rank, letters, 2, MPI_CHAR);
    MPI_File_write_at_all_end(file, letters, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    MPI_File_close(&file);
    if (rank == size - 1)
        printf("%d %d, %d %d, %d %g, %d %d\n", got[7], got[39], sum, before, in.whole, in.half, cell, count);
    return MPI_Finalize();
}
END
mpicc -o variants variants.c && mpirun --oversubscribe -n 4 ./variants
cat out
