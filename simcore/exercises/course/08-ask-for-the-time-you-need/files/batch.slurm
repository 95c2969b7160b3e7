#!/bin/bash
#SBATCH --job-name=myprogram
#SBATCH --nodes=16
#SBATCH --time=22:00:00

srun ./myprogram
