# must miss: flat
sed -i -e 's/sum += depth/if (i % size == rank) &/' -e 's/long total = sum;/long total; MPI_Reduce(\&sum, \&total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);/' shield.c
