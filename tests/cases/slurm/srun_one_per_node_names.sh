srun -N 4 --ntasks-per-node=1 -l bash -c 'echo $SLURM_NODEID $SLURM_JOB_NODELIST' | sort
sleep 2
srun -N 2 -c 2 -n 4 -l hostname | sort
