sbatch -Q --wrap 'sleep 8'
sbatch -Q --array=1-3 -d afterok:1 --wrap 'sleep 100'
sleep 4
squeue
sleep 10
squeue -S i -o '%i %T %E'
