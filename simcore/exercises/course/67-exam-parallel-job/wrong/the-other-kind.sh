# must miss: parallel
sbatch -t 5:00:00 {{ '-n' if kind == 'threads' else '-c' }} {{ cores }} --wrap 'OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} srun ./solve'
