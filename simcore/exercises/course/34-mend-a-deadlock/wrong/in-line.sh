# must miss: together
sed -i -e 's/MPI_Send(out/if (rank > 0) &/' -e '/MPI_Recv(in/a if (rank == 0) MPI_Send(out, length, MPI_LONG, right, 0, MPI_COMM_WORLD);' ring.c
