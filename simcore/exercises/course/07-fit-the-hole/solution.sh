sbatch -N 16 -t 4:00:00 batch.slurm
scancel --me
sbatch -N {{ widest }} -t {{ ceil(120 + 60 * parallel_hours / widest) }} batch.slurm
