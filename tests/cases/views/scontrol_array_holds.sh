sbatch -Q -a 1-4 --begin=now+1hour --wrap true
scontrol hold 1_[2-3]; echo "status $?"
sleep 4
squeue -r -h -S i -o '%K %r' | sort
scontrol release 1; echo "status $?"
scontrol update JobId=1 TimeLimit=7; echo "status $?"
sleep 4
squeue -h -o '%i %l %r'
