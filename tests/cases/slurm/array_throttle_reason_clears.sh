sbatch -Q --array=1-4%3 --wrap 'sleep $((SLURM_ARRAY_TASK_ID == 1 ? 9 : 100))'
sleep 5
squeue -S i
sleep 11
squeue -S i
