# must miss: thrifty
timeout 2d ./longsim -c 300
sbatch -N 4 -t 2-0 --requeue --open-mode=append --wrap './longsim -c 60 -r'
