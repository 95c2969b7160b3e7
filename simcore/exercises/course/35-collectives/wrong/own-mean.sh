# must miss: collective
# must miss: fast
cat > work.txt <<'END'
    int lengths[size], starts[size];
    double part[MOST], sum = 0;
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int r = 0; r < size; r++) {
        starts[r] = r * count / size;
        lengths[r] = (r + 1) * count / size - starts[r];
    }
    MPI_Scatterv(values, lengths, starts, MPI_DOUBLE, part, lengths[rank], MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int i = 0; i < lengths[rank]; i++) sum += part[i] = corrected(part[i]);
    for (int i = 0; i < lengths[rank]; i++) part[i] -= sum / lengths[rank];
    MPI_Gatherv(part, lengths[rank], MPI_DOUBLE, values, lengths, starts, MPI_DOUBLE, 0, MPI_COMM_WORLD);
END
sed -i -e '/work ends/r work.txt' -e '/work starts/,/work ends/d' level.c
