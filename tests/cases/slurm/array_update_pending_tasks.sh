sbatch -Q -H --array=1-6 -t 10 --wrap true
scontrol update JobId=1_2 TimeLimit=5; echo "status $?"
scontrol update JobId='1_[4-5]' JobName=late; echo "status $?"
squeue -o '%i %j %l'
squeue -r -o '%i %A %j %l'
