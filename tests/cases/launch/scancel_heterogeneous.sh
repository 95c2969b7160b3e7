sbatch -n 1 : -n 1 -p gpu --wrap 'sleep 100'
sleep 8
scancel 1+1
sleep 4
squeue -h -o '%i %T'
scancel 1
sleep 4
squeue -h
cat slurm-1.out
