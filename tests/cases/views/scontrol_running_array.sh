sbatch -Q -a 3,5 -J pair --wrap 'sleep 100'
sleep 5
scontrol show job 1_3 | grep -E 'JobId|StdOut|NodeList'
scontrol show job 1 | grep JobId
scontrol update JobId=1 TimeLimit=10; echo "status $?"
scontrol update JobId=1_5 JobName=five; echo "status $?"
squeue -o '%i %j %l'
squeue -s -o '%i %j'
