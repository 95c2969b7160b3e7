sbatch -Q -N 8 --exclusive -t 10 --wrap 'sleep 100'
sleep 3
sbatch -Q -N 2 -t 10 --wrap true
sbatch -Q -N 3 -t 10 --wrap true
sbatch -Q -t 10 --wrap true
sbatch -Q -t 10 --wrap true
sbatch -Q -H --wrap true
sbatch -Q -N 8 -t 10 --wrap true
sleep 8
squeue -S i -o '%i %T %Y|'
squeue --start
squeue -S i -O jobid,schednodes
