#!/bin/bash
#SBATCH --job-name=assemble
#SBATCH --time=06:00:00

./assemble
