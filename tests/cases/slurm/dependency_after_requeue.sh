sbatch -Q --wrap 'sleep 100'
sbatch -Q -d afterany:1 --wrap true
sbatch -Q -d afternotok:1 --wrap true
sleep 4
scontrol requeue 1
sleep 7
squeue -S i -o '%i %T %r'
