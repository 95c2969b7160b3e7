sbatch --array=2-10:4 -o 'out_%A_%a.txt' -J scan --wait --wrap 'echo $SLURM_ARRAY_TASK_ID of $SLURM_ARRAY_TASK_COUNT min $SLURM_ARRAY_TASK_MIN step $SLURM_ARRAY_TASK_STEP'
tail out_*
sleep 7
sacct -X -o jobid,jobname,state
