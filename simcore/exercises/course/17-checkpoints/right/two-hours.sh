sbatch -N 4 -t 30:00:00 --requeue --open-mode=append --wrap './longsim -c 120 -r'
