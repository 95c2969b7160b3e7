scontrol show reservation
sbatch -t 10 --wrap 'sleep 100'
sbatch -t 2:00:00 --wrap 'sleep 100'
sbatch -t 2:00:00 --time-min=10 --wrap 'sleep 100'
sleep 8
squeue -S i -o '%i %T %R'
srun -I -t 60 hostname; echo "status $?"
scontrol update JobId=2 TimeLimit=15
sleep 6
squeue -S i -o '%i %T %R'
