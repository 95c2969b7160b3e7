sbatch -Q -J before --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol update JobId=1 JobName=after Comment='looks good'; echo "status $?"
squeue -o '%j %k'
scontrol update JobName=after Requeue=0; echo "status $?"
scontrol show job 1 | grep -o 'Requeue=.'
