sbatch -Q -p gpu --exclusive -N 2 --wrap 'sleep 100'
sleep 2
sbatch -Q -N 8 --exclusive -t 20 --wrap 'sleep 100'
sleep 2
sbatch -Q -p gpu -t 5 --wrap true
sbatch -Q -p debug --wrap true
sbatch -Q -N 8 -t 10 --wrap true
sbatch -Q --nice=50 --wrap true
sleep 7
squeue
