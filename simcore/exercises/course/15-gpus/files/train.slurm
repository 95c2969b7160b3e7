#!/bin/bash
#SBATCH --job-name=train
#SBATCH --partition={{ site.gpu_partition }}
#SBATCH --cpus-per-task=4
#SBATCH --time=01:30:00

./train
