# must miss: on_time
sbatch -t 1-0 -a 1-4 --wrap 'for n in $(seq $SLURM_ARRAY_TASK_ID 4 {{ tasks }}); do ./frame $n & done; wait'
