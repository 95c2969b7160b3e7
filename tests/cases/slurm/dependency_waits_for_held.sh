sbatch -Q -H --wrap 'exit 1'
sbatch -Q -d afterany:1 --wrap 'echo after'
sleep 4
squeue
sprio
scontrol release 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X -o jobid,state,exitcode
