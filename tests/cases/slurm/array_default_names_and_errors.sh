sbatch --array=0-2 -J sweep -e 'sweep_%A_%3a.err' --wrap 'echo "task $SLURM_ARRAY_TASK_ID of $SLURM_ARRAY_TASK_COUNT"; ls missing_$SLURM_ARRAY_TASK_ID'
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . *
sleep 7
sacct -j 1_1 -o jobid,jobname,state,exitcode
