sbatch -Q --array=0-7%1 --wrap 'sleep 100'
sleep 5
scontrol update JobId=1 ArrayTaskThrottle=0; echo "status $?"
sleep 6
squeue -h -S i -o '%i %T %N'
