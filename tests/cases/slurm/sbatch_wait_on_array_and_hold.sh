sbatch --wait --parsable --array=1-3 --wrap 'sleep $SLURM_ARRAY_TASK_ID; echo $SLURM_ARRAY_TASK_ID'
cat slurm-1_?.out
sbatch --wait --test-only --wrap true; echo "status $?"
sbatch --parsable -p nowhere --wrap true; echo "status $?"
