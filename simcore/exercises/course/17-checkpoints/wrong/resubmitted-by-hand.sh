# must miss: requeued
sbatch --wait -N 4 -t 2-0 --open-mode=append --wrap './longsim -c 60 -r'
sbatch -N 4 -t 2-0 --open-mode=append --wrap './longsim -c 60 -r'
