sbatch -N {{ first_nodes }} -t 6:00:00 batch.slurm
sbatch -N {{ second_nodes }} -t 8:00:00 batch.slurm
answer first {{ hms(first_time) }}
answer second {{ hms(first_time + second_time) }}
