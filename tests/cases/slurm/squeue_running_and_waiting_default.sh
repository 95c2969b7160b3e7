sbatch -Q -J old -N 4 --exclusive -t 10 --wrap 'sleep 100'
sleep 3
sbatch -Q -J new -N 4 --exclusive -t 20 --wrap 'sleep 100'
sleep 3
sbatch -Q -J next -N 4 -t 30 --wrap true
sbatch -Q -J last -N 8 -t 5 --wrap true
sleep 7
squeue -u student
squeue --start
