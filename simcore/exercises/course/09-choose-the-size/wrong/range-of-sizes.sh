# must miss: soonest
sbatch -N 4-32 -t 1-0 batch.slurm
