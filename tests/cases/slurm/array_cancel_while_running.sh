sbatch -p debug --array=1-4 -c 4 --wrap 'echo "task $SLURM_ARRAY_TASK_ID"; sleep 100'
sleep 6
scancel 1
while [ -n "$(squeue -h)" ]; do sleep 1; done
grep . slurm-*
sleep 7
sacct -X -o jobid,state%20,nodelist
