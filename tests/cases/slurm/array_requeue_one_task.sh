sbatch -Q --array=1-2 --wrap 'sleep 100'
sleep 5
scontrol requeue 1_1; echo "status $?"
sleep 6
squeue -S i -o '%i %T %r'
scancel 1_1
sleep 2
squeue -h -o %i
