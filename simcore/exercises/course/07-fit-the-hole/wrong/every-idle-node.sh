# must miss: widest
sbatch -N 16 -t 4:00:00 batch.slurm
scancel --me
sbatch -N {{ idle }} -t {{ ceil(120 + 60 * parallel_hours / idle) }} batch.slurm
