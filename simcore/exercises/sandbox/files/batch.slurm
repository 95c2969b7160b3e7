#!/bin/bash
#SBATCH --job-name=hello
#SBATCH --nodes=1
#SBATCH --time=00:10:00

echo "Job $SLURM_JOB_ID started on $(hostname) at $(date)"
sleep 300
echo "Done at $(date)"
