# must miss: early
sbatch batch.slurm
