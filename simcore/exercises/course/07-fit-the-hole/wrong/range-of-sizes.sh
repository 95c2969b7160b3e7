# must miss: widest
sbatch -N 16 -t 4:00:00 batch.slurm; scancel --me
sbatch -N 1-32 -t {{ ceil(120 + 60 * parallel_hours / widest) }} batch.slurm
