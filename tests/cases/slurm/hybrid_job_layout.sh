sbatch -Q -W -N 2 --ntasks-per-node=2 -c 2 --wrap 'srun -l bash -c "echo \$(hostname) \$SLURM_CPUS_PER_TASK \$SLURM_LOCALID" | sort'; cat slurm-1.out
