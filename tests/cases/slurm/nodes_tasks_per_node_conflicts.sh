sbatch -H -N 2 -n 8 --ntasks-per-node=2 --wrap true; echo "status $?"
sbatch -H -n 6 --ntasks-per-node=4 --wrap true; echo "status $?"
sbatch -H -N 2 -n 2 --ntasks-per-node=4 --wrap true; echo "status $?"
sbatch -H -N 3-2 --wrap true; echo "status $?"
squeue -S i -o '%i %D %C'
