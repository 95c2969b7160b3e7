sbatch -Q --wrap 'sleep 100'
sleep 4
scontrol requeue 1
sleep 10
sacct -o jobid,state,exitcode,nodelist
sacct -D -o jobid,state,exitcode,nodelist
