# Two programs in one job, one of which counts its calls. Sums round as in Open MPI.
cat > sum.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv) {
    int rank;
    float mine, one, all;
    MPI_Comm copy;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_rank(copy, &rank);
    for (int big = 0; big < 6; big++) {
        mine = rank == big ? 1e30 : rank == (big + 2) % 6 ? -1e30 : 1 << rank;
        MPI_Reduce(&mine, &one, 1, MPI_FLOAT, MPI_SUM, big % 2 * 4, copy);
        MPI_Allreduce(&mine, &all, 1, MPI_FLOAT, MPI_SUM, copy);
        if (rank == big % 2 * 4) printf("%d %s %s: %g %g\n", big, argv[0], argv[1], one, all);
    }
    int heard[6] = {0};
    MPI_Dist_graph_create(copy, 1, &rank, (int[]){1}, (int[]){rank / 2}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &copy);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, copy);
    if (rank == 2) printf("neighbours add up to %d\n", heard[0] + heard[1]);
    MPI_Finalize();
}
END
cat > count.c <<'END'
#include <mpi.h>
#include <stdio.h>
static int calls;
int MPI_Reduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
    return calls++, PMPI_Reduce(in, out, count, type, op, root, comm);
}
int MPI_Finalize(void) { return printf("%d calls\n", calls), PMPI_Finalize(); }
END
mpicc -w sum.c -o plain; mpicc -w sum.c count.c -o counting
mpirun --oversubscribe -n 1 ./counting a : -n 5 ./plain b | sort
