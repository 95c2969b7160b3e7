sbatch --array=1-5 -N 2 --exclusive --wrap 'sleep 100'
sleep 7
squeue -S i
sinfo -p batch
