# must miss: card
sbatch --gpus=1 train.slurm
