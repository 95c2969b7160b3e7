sbatch -Q -J again --wrap 'sleep 100'
sleep 4
scontrol requeue 1
sleep 4
sbatch -Q -J parked -H --wrap true
sleep 9
sacct -j 1,2 -o jobid,jobname,state,alloccpus,nodelist
sacct -j 1 -D -o jobid,state,exitcode
sacct -X -n -o jobid
squeue -O jobid:6,restartcnt:15,reason
