sbatch -Q -n 4 --wrap 'sleep 100'; sbatch -Q --wrap true; sbatch -Q -n 6 --wrap true; sbatch -Q -t 90 --wrap true; sbatch --wrap true; echo "status $?"; sleep 5
squeue -S i -o '%i %T %r'
