# must miss: finished
sbatch --nodes={{ nodes }} batch.slurm
