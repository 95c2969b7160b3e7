salloc -t 1 bash -c 'sleep 100; srun hostname; echo "status $?"'
sleep 7
sacct -o jobid,state,exitcode
