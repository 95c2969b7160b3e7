# must miss: swapped
# must miss: fast
cat > halo.txt <<'END'
        static Row strip[999];
        int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
        MPI_Sendrecv(now[1], mine * COLUMNS, MPI_DOUBLE, above, 0, strip, 999 * COLUMNS, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int c = 0; c < COLUMNS; c++) now[mine + 1][c] = strip[0][c];
        MPI_Sendrecv(now[mine], COLUMNS, MPI_DOUBLE, below, 0, now[0], COLUMNS, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
END
sed -i -e '/for (int step/r halo.txt' -e 's|first = 0, mine = rows|first = rank * rows / size, mine = (rank + 1) * rows / size - first|' -e 's/double total = squares;/double total; MPI_Reduce(\&squares, \&total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);/' heat.c
