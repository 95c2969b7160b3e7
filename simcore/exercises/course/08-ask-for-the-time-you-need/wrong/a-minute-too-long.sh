# must miss: early
sbatch -t {{ gap_minutes + 1 }} batch.slurm
