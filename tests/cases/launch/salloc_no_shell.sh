salloc --no-shell -N 2 -t 5
squeue -h -o '%i %j %T %N'
srun --jobid=1 hostname | sort
scancel 1
sleep 3
squeue -h
