srun -n 1 srun --overlap hostname
sleep 7
sacct -o jobid,jobname,state
