salloc -Q -n 2 -c 2 bash -c 'srun printenv SLURM_CPUS_PER_TASK; srun -n 1 printenv SLURM_CPUS_ON_NODE; srun -n 4 -c 1 hostname | uniq -c; srun -n 1 -c 4 printenv SLURM_TRES_PER_TASK'
