sbatch -Q -H --wrap 'echo ran'
scontrol update JobId=1 StartTime=now+1hour; echo "status $?"
scontrol release 1
sleep 4
squeue -o '%i %T %r'
scontrol update JobId=1 StartTime=now
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat slurm-1.out
