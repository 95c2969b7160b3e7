#!/bin/bash
#SBATCH --job-name=wave
#SBATCH --ntasks=1
#SBATCH --time=01:00:00

./wave
