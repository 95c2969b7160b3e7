sacct -j 12345; echo "status $?"
sacct -j 1,x; echo "status $?"
sacct -u alice -b
sacct --format; echo "status $?"
sacct --jobid=1; echo "status $?"
