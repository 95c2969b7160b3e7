sbatch -Q -p gpu -t 1-0 --wrap 'sleep 100'
sleep 4
squeue -o '%T %l %r'
scontrol update JobId=1 TimeLimit=11:00:00
sleep 6
squeue -o '%T %l %r'
