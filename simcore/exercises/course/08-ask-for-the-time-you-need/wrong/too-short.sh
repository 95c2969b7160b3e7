# must miss: early
sbatch -t {{ floor(run_minutes) - 10 }} batch.slurm
