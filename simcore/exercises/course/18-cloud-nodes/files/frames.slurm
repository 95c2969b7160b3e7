#!/bin/bash
#SBATCH --job-name=frames
#SBATCH --nodes=1
#SBATCH --time=01:10:00
#SBATCH --output=frame-%a.out

./frame $SLURM_ARRAY_TASK_ID
