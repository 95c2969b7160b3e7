sbatch -a 1-6%2 --wrap 'sleep 100'
sleep 5
scancel -t PENDING 1
squeue -h -S i -o '%i %T'
scancel 1_9; echo "status $?"
scancel -w node01
sleep 4
squeue -h
sleep 4
sacct -X -o jobid,state
