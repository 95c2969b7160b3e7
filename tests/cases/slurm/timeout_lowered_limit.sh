sbatch -t 30 --wrap 'echo started; sleep 500'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol update JobId=1 TimeLimit=1
sbatch -Q -d afterok:1 --wrap true
while [ -n "$(squeue -h -j 1)" ]; do sleep 1; done
cat slurm-1.out
sleep 7
squeue -t all -S i -o '%i %t %l %r'
sacct -X -o jobid,timelimit,state
