sed -i -e 's|i = 0; i < particles;|i = rank * particles / size; i < (rank + 1) * particles / size;|' -e '/long sum = 0/a state = jump(state, rank * particles / size);' -e 's/long total = sum;/long total; MPI_Reduce(\&sum, \&total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);/' shield.c
module load {{ site.mpi }} && mpicc -O2 shield.c -o shield
for n in 1 4 16; do srun -n $n ./shield $((n * {{ share }})); done
