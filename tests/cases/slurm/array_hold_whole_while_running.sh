sbatch -Q --array=1-6%2 --wrap 'sleep 100'
sleep 5
scontrol hold 1; echo "status $?"
sleep 2
squeue -S i -o '%i %T %r'
scontrol release 1; echo "status $?"
sleep 4
squeue -S i -o '%i %T %r'
