sbatch -Q -H --wrap true
scontrol update JobId=1 NumNodes=2 NumTasks=4; echo "status $?"
scontrol update jobid=1 timelimit=2:00:00; echo "status $?"
scontrol update JobId=1 TimeLimit=-10; echo "status $?"
scontrol update JobId=1 Nice=100 Features=amd Name=better; echo "status $?"
scontrol update JobId=1 Priority=99999; echo "status $?"
scontrol update JobId=1 QOS=high; echo "status $?"
scontrol update JobId=1 Account=physics; echo "status $?"
scontrol update JobId=7 TimeLimit=5; echo "status $?"
scontrol update TimeLimit=5; echo "status $?"
squeue -o '%i %j %D %l %y %f'
