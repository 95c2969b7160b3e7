srun -N 2 -n 2 -l hostname | sort; sleep 2; srun --mem=500M -t 5 -p debug bash -c 'echo $SLURM_JOB_PARTITION $SLURM_MEM_PER_NODE'; salloc -n 2 srun hostname
