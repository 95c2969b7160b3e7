salloc -Q --no-shell -N 2 -J held 2> /dev/null
squeue
srun --jobid=1 hostname | sort
srun --jobid=1 -n 1 -N 1 printenv SLURM_STEP_ID
scancel 1
sleep 7
sacct -o jobid,jobname,state,exitcode
