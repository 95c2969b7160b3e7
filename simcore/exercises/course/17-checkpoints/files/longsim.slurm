#!/bin/bash
#SBATCH --job-name=longsim
#SBATCH --nodes=4
#SBATCH --exclusive
#SBATCH --time=2-00:00:00
#SBATCH --output=longsim.out

echo "Started on $SLURM_JOB_NODELIST after ${SLURM_RESTART_COUNT:-0} restarts"
srun ./longsim
