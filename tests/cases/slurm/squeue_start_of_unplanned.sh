sbatch -Q --wrap 'sleep 100'
sbatch -Q -H --wrap true
sbatch -Q -d afterany:1 --wrap true
sbatch -Q -t 5-0 --wrap true
sleep 6
squeue --start
squeue --start -j 1
squeue -u student --start --noheader -o '%i %S %e'
