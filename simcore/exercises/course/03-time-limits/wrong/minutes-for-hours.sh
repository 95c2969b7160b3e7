# must miss: finished
sbatch -N {{ first_nodes }} -t {{ ceil(needed / hour) }}:00 batch.slurm
