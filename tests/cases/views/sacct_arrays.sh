sbatch -Q -a 1-3 --wrap 'exit $((SLURM_ARRAY_TASK_ID == 2))'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sbatch -Q -a 0-9 -p debug -t 60 --wrap true
sleep 8
sacct -X -o jobid,jobidraw,state,exitcode
sacct -j 1_2 -o jobid,state
sacct -j 1 -X -n -P -o jobid,state | grep FAILED
sacct -j 1 -X --state=FAILED -n -o jobid
