sbatch -N 2 -n 9 --wrap true; echo "status $?"
sbatch -N 2 --ntasks-per-node=5 --wrap true; echo "status $?"
sbatch -n 9 -c 4 --wrap true; echo "status $?"
sbatch -n 9 -c 3 --wrap true; echo "status $?"
sbatch -p gpu -N 3 --wrap true; echo "status $?"
sleep 4
squeue -S i -o '%i %D %C %R'
