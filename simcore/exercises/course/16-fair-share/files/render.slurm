#!/bin/bash
#SBATCH --job-name=render
#SBATCH --exclusive
#SBATCH --time=01:00:00

./render "$1"
