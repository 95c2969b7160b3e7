# must miss: collective
# must miss: fast
cat > work.txt <<'END'
    double part[MOST] = {0}, sum = 0;
    MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(values, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    for (int i = rank; i < count; i += size) part[i] = corrected(values[i]);
    MPI_Allreduce(part, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++) sum += values[i];
    for (int i = 0; i < count; i++) values[i] -= sum / count;
END
sed -i -e '/work ends/r work.txt' -e '/work starts/,/work ends/d' level.c
