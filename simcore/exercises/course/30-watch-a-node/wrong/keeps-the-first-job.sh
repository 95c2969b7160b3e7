# must miss: top
sbatch -c {{ used }} align.slurm
