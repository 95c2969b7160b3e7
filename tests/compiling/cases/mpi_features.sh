# Requests, datatypes, topologies, windows and file views, each checked on every rank.
cat > features.c <<'END'
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#define W MPI_COMM_WORLD
int rank, size, next, previous;

void show(const char *what, long value) {
    long all[8];
    MPI_Gather(&value, 1, MPI_LONG, all, 1, MPI_LONG, 0, W);
    if (rank) return;
    printf("%s:", what);
    for (int i = 0; i < size; i++) printf(" %ld", all[i]);
    puts("");
}

void digits(void *in, void *inout, int *count, MPI_Datatype *type) {
    int *a = in, *b = inout;
    b[0] += a[0] * b[1], b[1] *= a[1];
}

void requests(void) {
    int out = rank, in = 0, total = 0, flag = 0, index;
    MPI_Request r[2];
    MPI_Status status;
    MPI_Send_init(&out, 1, MPI_INT, next, 1, W, r);
    MPI_Recv_init(&in, 1, MPI_INT, previous, 1, W, r + 1);
    for (int i = 0; i < 3; i++, total = 10 * total + in, out = in) {
        MPI_Startall(2, r);
        MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
        MPI_Waitany(2, r, &index, MPI_STATUS_IGNORE);
    }
    show("persistent", total);
    MPI_Irecv(&in, 1, MPI_INT, next, 2, W, r);
    MPI_Cancel(r);
    MPI_Wait(r, &status);
    MPI_Test_cancelled(&status, &flag);
    show("cancelled", flag);
    int n = 50000, *big = calloc(n, sizeof *big);
    MPI_Buffer_attach(malloc(n * 8), n * 8);
    big[n - 1] = rank;
    MPI_Bsend(big, n, MPI_INT, next, 3, W);
    for (flag = 0; !flag;) MPI_Iprobe(MPI_ANY_SOURCE, 3, W, &flag, &status);
    MPI_Message message;
    MPI_Mprobe(status.MPI_SOURCE, 3, W, &message, &status);
    MPI_Mrecv(big, n, MPI_INT, &message, &status);
    MPI_Get_count(&status, MPI_INT, &n);
    show("buffered", n + big[n - 1]);
    MPI_Comm_set_errhandler(W, MPI_ERRORS_RETURN);
    show("bad rank", MPI_Send(&out, 1, MPI_INT, size, 0, W));
    show("truncated", MPI_Sendrecv(big, 2, MPI_INT, next, 4, &in, 1, MPI_INT, previous, 4, W, &status));
}

void collectives(void) {
    MPI_Op op;
    int own[2] = {rank + 1, 10}, result[2] = {0};
    MPI_Op_create(digits, 0, &op);
    MPI_Scan(own, result, 1, MPI_2INT, op, W);
    show("in order", result[0]);
    unsigned char byte = 100 + rank;
    MPI_Allreduce(MPI_IN_PLACE, &byte, 1, MPI_UNSIGNED_CHAR, MPI_SUM, W);
    show("wrapped", byte);
    int n = 100000, grid[5][5], column[5];
    double *big = calloc(n, sizeof *big);
    big[n - 1] = rank + 1;
    MPI_Reduce(rank == 3 ? MPI_IN_PLACE : big, big, n, MPI_DOUBLE, MPI_PROD, 3, W);
    MPI_Bcast(big, n, MPI_DOUBLE, 3, W);
    show("large", big[n - 1]);
    MPI_Datatype strided, type;
    MPI_Type_vector(5, 1, 5, MPI_INT, &strided);
    MPI_Type_create_resized(strided, 0, sizeof(int), &type);
    MPI_Type_commit(&type);
    for (int i = 0; i < 25; i++) grid[i / 5][i % 5] = i;
    MPI_Scatter(grid, 1, type, column, 5, MPI_INT, 2, W);
    show("columns", column[4]);
    MPI_Comm ring;
    MPI_Cart_create(W, 1, &size, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall((int[]){rank, 5 + rank}, 1, MPI_INT, result, 1, MPI_INT, ring);
    show("neighbours", 10 * result[0] + result[1]);
}

void windows(void) {
    MPI_Win win;
    int *own, *first, unit, one = 1, ticket, sum = 0;
    MPI_Aint bytes;
    MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, W, &own, &win);
    *own = rank * rank;
    MPI_Barrier(W);
    MPI_Win_shared_query(win, 0, &bytes, &unit, &first);
    for (int i = 0; i < size; i++) sum += first[i];
    show("shared", sum);
    MPI_Barrier(W);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, 0, 0, MPI_SUM, win);
    MPI_Win_unlock(0, win);
    MPI_Allreduce(MPI_IN_PLACE, &ticket, 1, MPI_INT, MPI_SUM, W);
    show("tickets", 100 * ticket + *first);
    MPI_Win_free(&win);
}

void files(void) {
    MPI_File file;
    MPI_Datatype view;
    char letters[2] = {'a' + rank, 'A' + rank}, digit = '0' + rank;
    MPI_Type_create_subarray(2, (int[]){2, 5}, (int[]){2, 1}, (int[]){0, rank}, MPI_ORDER_C, MPI_CHAR, &view);
    MPI_Type_commit(&view);
    MPI_File_open(W, "out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, 0, MPI_CHAR, view, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, letters, 2, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, 10, MPI_CHAR, MPI_CHAR, "native", MPI_INFO_NULL);
    MPI_File_write_ordered(file, &digit, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(W, &rank);
    MPI_Comm_size(W, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    requests(), collectives(), windows(), files();
    MPI_Finalize();
}
END
mpicc -o features features.c && mpirun --oversubscribe -n 5 ./features
cat out; echo
