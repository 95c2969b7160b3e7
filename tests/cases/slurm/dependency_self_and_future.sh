sbatch -d afterok:1 --wrap true; echo "status $?"
sbatch -d afterok:5 -H --wrap true; echo "status $?"
sbatch -d AFTEROK:2 --wrap true; echo "status $?"
sbatch -d 'afterok:2 3' --wrap true; echo "status $?"
sbatch -d afterok=2 --wrap true; echo "status $?"
sleep 4
squeue -S i -o '%i %E'
