sbatch --gpus={{ card }}:1 train.slurm
