# must miss: sent
# must miss: fast
cat > share.txt <<'END'
    long mine[MOST_KEYS] = {0};
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(keys, count, MPI_LONG, 0, MPI_COMM_WORLD);
    for (int i = rank; i < count; i += size) mine[i] = score(keys[i]);
    MPI_Reduce(mine, scores, count, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
END
sed -i -e '/scores\[i\] = score/{r share.txt' -e 'd}' score.c
