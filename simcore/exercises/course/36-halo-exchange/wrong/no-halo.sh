# must miss: swapped
# must miss: fast
sed -i -e 's|first = 0, mine = rows|first = rank * rows / size, mine = (rank + 1) * rows / size - first|' -e 's/double total = squares;/double total; MPI_Reduce(\&squares, \&total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);/' heat.c
