# must miss: card
sbatch -t 2-0 train.slurm
