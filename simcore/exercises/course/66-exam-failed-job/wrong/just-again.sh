# must miss: finished
sbatch align.slurm
