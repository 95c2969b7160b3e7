sbatch -c {{ threads }} --wrap './smooth --threads $SLURM_CPUS_PER_TASK'
sbatch -n {{ ranks }} --wrap 'srun ./wave'
