# must miss: card
for type in {{ site.small_gpu.type }} {{ site.large_gpu.type }}; do sbatch --gpus=$type:1 train.slurm; done
