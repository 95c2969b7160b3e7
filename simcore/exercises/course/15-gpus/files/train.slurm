#!/bin/bash
#SBATCH --job-name=train
#SBATCH --partition=gpu
#SBATCH --cpus-per-task=4
#SBATCH --time=01:30:00

./train
