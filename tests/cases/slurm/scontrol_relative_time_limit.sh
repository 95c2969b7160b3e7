sbatch -Q -t 60 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol update JobId=1 TimeLimit=-10; echo "status $?"
squeue -h -o %l
scontrol update JobId=1 TimeLimit=+10; echo "status $?"
scontrol update JobId=1 Partition=debug; echo "status $?"
scontrol update JobId=1 NumCPUs=2; echo "status $?"
scontrol update JobId=1 Name=other; echo "status $?"
scontrol hold 1; echo "status $?"
squeue -h -o '%j %T %r %Q'
