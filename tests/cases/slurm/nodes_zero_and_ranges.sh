sbatch -N 0 --wrap true; echo "status $?"
sbatch -N 1,2 --wrap true; echo "status $?"
sbatch -N 2- --wrap true; echo "status $?"
sbatch -N node01 --wrap true; echo "status $?"
sbatch -N 6-12 --wrap 'sleep 100'; echo "status $?"
sleep 4
squeue -o '%T %D %R'
