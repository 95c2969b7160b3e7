#!/bin/bash
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=1
#SBATCH --mem=0
#SBATCH --time=10

module load {{ site.mpi }}
export OMP_NUM_THREADS=1
srun ./reactor
