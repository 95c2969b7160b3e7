#!/bin/bash
#SBATCH --job-name=summarise
#SBATCH --time=00:05:00

summarise "$SCRATCH/{{ folder }}"
