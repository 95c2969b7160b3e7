sbatch -n 2 --wrap 'srun sleep 100'
sleep 5
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -b
