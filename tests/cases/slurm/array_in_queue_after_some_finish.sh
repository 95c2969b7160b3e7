sbatch --array=1-8%3 --wrap 'sleep $((SLURM_ARRAY_TASK_ID < 3 ? 1 : 100))'
sleep 12
squeue -S i
sacct -X -o jobid,jobidraw,state
scontrol show job 1_7 | head -n 1
