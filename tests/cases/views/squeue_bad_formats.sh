sbatch -Q -H --wrap true
squeue -O jobid,colour; echo "status $?"
squeue -o 'id=%i, name=%j.'; echo "status $?"
squeue -o '%i,%j,%T' --noheader
squeue -o '%i' -O jobid; echo "status $?"
squeue -o jobid; echo "status $?"
squeue -l -o '%i %j'
