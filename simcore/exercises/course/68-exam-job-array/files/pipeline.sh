#!/bin/bash
counts=$(sbatch --parsable count.slurm)
sbatch --job-name=report --output=logs/%x-%j.out --time=10{{ dependency }} --wrap ./report
