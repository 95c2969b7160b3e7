# must miss: scales
sed -i -e 's|row = 0; row < rows;|row = rank * rows / size; row < (rank + 1) * rows / size;|' -e 's/long total = inside;/long total; MPI_Reduce(\&inside, \&total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);/' area.c
