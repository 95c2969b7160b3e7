sbatch -Q -p debug -J running --exclusive -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -J wide -N 2 -t 20 --wrap 'sleep 100'
sbatch -Q -p debug -J toolong -t 25 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %j %T %R'; squeue -h -j 2 -o %Y
scontrol update JobId=3 TimeLimit=5
sleep 7
squeue -S i -o '%i %j %T %R'
