sacct --colour; echo "status $?"
sacct 1; echo "status $?"
sacct -j; echo "status $?"
sacct --format=jobid, state; echo "status $?"
sacct -o 'jobid state'
sacct -b -o jobname
sacct --helpformat | head -n 3
