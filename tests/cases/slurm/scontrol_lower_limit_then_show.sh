sbatch -Q -t 2:00:00 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol update job=1 timelimit=00:45:00; echo "status $?"
scontrol show job 1 | grep -o 'TimeLimit=[^ ]*'
scontrol update job=1 timelimit=1:00:00; echo "status $?"
sleep 7
sacct -X -o jobid,timelimit
