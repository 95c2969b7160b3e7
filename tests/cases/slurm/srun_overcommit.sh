srun -N 1 -n 6 --overcommit bash -c 'echo "$SLURM_PROCID $SLURM_CPUS_ON_NODE"' | sort
sleep 2
srun -N 2 -n 6 -O -l hostname | sort
sleep 7
sacct -o jobid,ntasks,alloccpus,nnodes
