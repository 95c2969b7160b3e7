timeout 4 srun -p debug -t 1:00:00 hostname; echo "status $?"
sleep 7
sacct -X -j 1 -o jobid,state,timelimit,exitcode
