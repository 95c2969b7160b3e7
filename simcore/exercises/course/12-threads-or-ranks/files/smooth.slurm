#!/bin/bash
#SBATCH --job-name=smooth
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --time=02:30:00

./smooth
