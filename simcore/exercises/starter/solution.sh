sbatch --nodes={{ nodes }} --time={{ ceil(needed / minute) }} batch.slurm
