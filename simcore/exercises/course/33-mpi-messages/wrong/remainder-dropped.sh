# must miss: sent
# must miss: fast
cat > share.txt <<'END'
#define START(r) ((r) * (count / size))
#define SHARE(array, r) &array[START(r)], START(r + 1) - START(r), MPI_LONG
    for (int r = 1; rank == 0 && r < size; r++) {
        MPI_Send(&count, 1, MPI_INT, r, 0, MPI_COMM_WORLD);
        MPI_Send(SHARE(keys, r), r, 0, MPI_COMM_WORLD);
    }
    if (rank > 0) {
        MPI_Recv(&count, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(SHARE(keys, rank), 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (int i = START(rank); i < START(rank + 1); i++) scores[i] = score(keys[i]);
    if (rank > 0) MPI_Send(SHARE(scores, rank), 0, 0, MPI_COMM_WORLD);
    for (int r = 1; rank == 0 && r < size; r++)
        MPI_Recv(SHARE(scores, r), r, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
END
sed -i -e '/scores\[i\] = score/{r share.txt' -e 'd}' score.c
