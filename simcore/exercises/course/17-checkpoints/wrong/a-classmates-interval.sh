# must miss: thrifty
sbatch -N 4 -t 2-0 --requeue --open-mode=append --wrap './longsim -c {{ 120 if pause < 4 else 25 }} -r'
