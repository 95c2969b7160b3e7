#!/bin/bash
#SBATCH --job-name=solve
#SBATCH {{ request }}
#SBATCH --time=05:00:00

{{ launch }}
