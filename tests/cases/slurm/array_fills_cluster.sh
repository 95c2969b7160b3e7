sbatch --array=1-40 --wrap 'sleep 100'
sleep 12
squeue -t PD
squeue -h -t R | wc -l
sinfo -p batch
scancel 1
