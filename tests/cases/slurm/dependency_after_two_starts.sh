sbatch -Q --wrap 'sleep 100'
sbatch -Q --begin=now+1hour --wrap true
sbatch -Q -d after:1:2 --wrap true
sleep 6
squeue -j 3 -o '%T %r %E'
scancel 2
sleep 7
squeue -t all -j 3 -o '%T %r %E'
