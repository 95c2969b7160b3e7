# must miss: resized
scancel -n align; for n in 1 7 {{ used }}; do sbatch -c $n align.slurm; done
