sbatch -Q -H -J late --wrap 'sleep 2'
sleep 7
sacct -n
scontrol release 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -o jobid,jobname,state,reason,exitcode
