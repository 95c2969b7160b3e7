# must miss: soonest
sbatch -N 32 -t {{ ceil(120 + 60 * parallel_hours / 32) }} batch.slurm
