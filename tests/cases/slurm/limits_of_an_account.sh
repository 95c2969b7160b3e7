sbatch -Q -n 4 --wrap 'sleep 100'; sbatch -Q --wrap true; sbatch -Q -t 90 --wrap true; sleep 5
squeue -S i -o '%i %T %r'
