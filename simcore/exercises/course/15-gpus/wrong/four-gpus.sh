# must miss: modest
sbatch --gpus={{ card }}:4 train.slurm
