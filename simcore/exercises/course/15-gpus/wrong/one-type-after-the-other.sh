# must miss: card
sbatch --wait --gpus={{ site.large_gpu.type if card == site.small_gpu.type else site.small_gpu.type }}:1 train.slurm
sbatch --gpus={{ card }}:1 train.slurm
