#!/bin/bash
#SBATCH --job-name=amdahl
#SBATCH --nodes=1
#SBATCH --time=00:05:00

amdahl
