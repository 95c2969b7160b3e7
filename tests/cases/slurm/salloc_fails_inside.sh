salloc -n 2 bash -c 'srun false; echo "step $?"; srun -N 2 true; echo "step $?"; exit 1' 2>&1 | grep -v revoked
sleep 7
sacct -o jobid,jobname,state,exitcode
