srun -u --mpi=none echo plain
sleep 2
srun --mpi=pmi2 -n 2 printenv PMI_RANK | sort
sleep 2
srun --mpi=fancy true 2>&1 | tail -n 1
