# must miss: tidy
sbatch -N 16 -t 4:00:00 batch.slurm
sbatch -N {{ widest }} -t {{ ceil(120 + 60 * parallel_hours / widest) }} batch.slurm
