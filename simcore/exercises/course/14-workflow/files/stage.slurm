#!/bin/bash
#SBATCH --time=01:30:00
#SBATCH --output=%x-%j.out

"$@"
