# Messages and collective operations between two groups.
cat > i.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(void) {
    int world, rank, size, merged_rank, got[6] = {0}, all[3] = {0}, each[3] = {0}, parts[3] = {7, 8, 9};
    MPI_Comm own, first, inter, merged;
    MPI_Status status = {0};
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &world);
    int odd = world % 2;
    MPI_Comm_split(MPI_COMM_WORLD, odd, world, &own);
    MPI_Intercomm_create(own, 0, MPI_COMM_WORLD, !odd, 9, &first);
    MPI_Comm_dup(first, &inter);
    MPI_Comm_rank(inter, &rank);
    MPI_Comm_remote_size(inter, &size);
    if (rank < 2) MPI_Sendrecv(&world, 1, MPI_INT, !rank, 0, got, 1, MPI_INT, MPI_ANY_SOURCE, 0, inter, &status);
    int root = !odd ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL;
    got[1] = 10 * world;
    MPI_Barrier(inter);
    MPI_Bcast(got + 1, 1, MPI_INT, root, inter);
    MPI_Reduce(&world, got + 2, 1, MPI_INT, MPI_SUM, root, inter);
    MPI_Allreduce(&world, got + 3, 1, MPI_INT, MPI_MAX, inter);
    MPI_Scatter(parts, 1, MPI_INT, got + 4, 1, MPI_INT, root, inter);
    MPI_Gatherv(&world, 1, MPI_INT, all, (int[]){1, 1, 1}, (int[]){2, 1, 0}, MPI_INT, root, inter);
    MPI_Alltoall(parts, 1, MPI_INT, each, 1, MPI_INT, inter);
    MPI_Allgather(&world, 1, MPI_INT, parts, 1, MPI_INT, inter);
    MPI_Intercomm_merge(inter, !odd, &merged);
    MPI_Comm_rank(merged, &merged_rank);
    printf("%d: %d remote, %d from %d; %d %d %d %d; %d%d%d %d%d%d %d%d%d; merged %d\n", world, size, got[0],
           status.MPI_SOURCE, got[1], got[2], got[3], got[4], all[0], all[1], all[2], each[0], each[1], each[2],
           parts[0], parts[1], parts[2], merged_rank);
    MPI_Comm_free(&inter);
    MPI_Finalize();
}
END
mpicc i.c -o i && mpirun --oversubscribe -n 5 ./i | sort
