sbatch --array=0-30:10 -o '%A-%a.txt' --wrap 'echo "lines $SLURM_ARRAY_TASK_ID to $((SLURM_ARRAY_TASK_ID + SLURM_ARRAY_TASK_STEP - 1)) of max $SLURM_ARRAY_TASK_MAX"'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . *.txt
sbatch --wait --array=1,4,9 -o 'list-%a.log' --wrap 'echo "$SLURM_ARRAY_TASK_STEP $SLURM_ARRAY_TASK_COUNT"'
cat list-4.log
