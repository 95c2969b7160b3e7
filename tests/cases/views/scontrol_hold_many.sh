for name in a b c; do sbatch -Q -J $name --begin=now+1hour --wrap true; done
scontrol hold 1,2; echo "status $?"
scontrol hold name=c; echo "status $?"
squeue -h -S i -o '%i %r'
scontrol release 1 3; sleep 4
squeue -h -S i -o '%i %r'
scontrol release 42; echo "status $?"
scontrol hold; echo "status $?"
scontrol requeue 1; echo "status $?"
scontrol top 3; echo "status $?"
