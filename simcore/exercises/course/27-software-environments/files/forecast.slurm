#!/bin/bash
#SBATCH --job-name=forecast
#SBATCH --time=00:05:00

python3 forecast.py
