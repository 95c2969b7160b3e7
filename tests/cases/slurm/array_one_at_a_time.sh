sbatch --array=1-3%1 --wrap 'echo "task $SLURM_ARRAY_TASK_ID is job $SLURM_JOB_ID" >> log; sleep 9'
sleep 4
squeue
while [ -n "$(squeue -h)" ]; do sleep 1; done
cat log
sleep 7
sacct -o jobid,jobidraw,state
