sbatch -Q --wrap 'sleep 100'
sbatch -Q --no-requeue --wrap 'sleep 100'
sleep 4
scontrol requeuehold 1; echo "status $?"
scontrol requeue 2; echo "status $?"
scontrol requeue 9; echo "status $?"
sleep 6
squeue -S i -o '%i %T %r'
