#!/bin/bash
#SBATCH --job-name=myprogram
#SBATCH --nodes=2
#SBATCH --time=01:00:00

srun ./myprogram
