sbatch -Q -C amd --exclusive --wrap 'echo $SLURM_CPUS_ON_NODE $SLURM_JOB_CPUS_PER_NODE; srun hostname; sleep 50'; sleep 5; cat slurm-1.out; squeue -o '%C %m %N %f %h'
