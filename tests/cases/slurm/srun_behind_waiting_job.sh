sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 10'
sleep 2
sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 2'
sleep 2
srun -p debug -I true; echo "status $?"
srun -p debug -N 2 true; echo "status $?"
