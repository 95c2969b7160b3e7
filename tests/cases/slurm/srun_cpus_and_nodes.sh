srun -n 6 -l hostname | sort
sleep 2
srun -N 2 --ntasks-per-node=2 bash -c 'echo $SLURM_PROCID $SLURM_LOCALID $SLURM_NODEID' | sort
sleep 2
srun -c 3 bash -c 'echo $SLURM_CPUS_PER_TASK $SLURM_CPUS_ON_NODE'
