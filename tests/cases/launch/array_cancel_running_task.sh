sbatch -a 1-3 --wrap 'sleep 100'
sleep 5
scancel 1_2
sleep 3
squeue -h -S i -o '%i %T'
cat slurm-1_2.out
scancel --me
sleep 3
squeue -h
