srun -p debug -N 2 -t 5 hostname | sort
srun -p gpu -n 9 hostname | sort | uniq -c
sleep 2
srun -p debug,gpu -c 6 hostname
sleep 7
sacct -o jobid,partition,alloccpus,timelimit
