sbatch -Q --array=1-2 -t 1 --wrap 'sleep $((SLURM_ARRAY_TASK_ID == 1 ? 1 : 500))'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -X -s TO -S now-1hour -E now -o jobid,state
scontrol requeue 1_2; echo "status $?"
sleep 2
squeue -o '%i %T %r'
