sbatch -Q -N 8 --exclusive -t 30 --wrap 'sleep 100'; sleep 3; sbatch -Q -N 4 -t 10 --wrap true; sbatch -Q -n 16 -t 10 --wrap true; sleep 6; squeue --start
