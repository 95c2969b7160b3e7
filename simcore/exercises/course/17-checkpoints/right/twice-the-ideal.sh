sbatch -N 4 -t 2-0 --requeue --open-mode=append --wrap './longsim -c {{ floor(2 * ideal) }} -r'
