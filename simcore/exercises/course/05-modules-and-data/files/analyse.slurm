#!/bin/bash
#SBATCH --job-name=analyse
#SBATCH --time=00:30:00

cd "$SCRATCH"
analyse samples results.csv
