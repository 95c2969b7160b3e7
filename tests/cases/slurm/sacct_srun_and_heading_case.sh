srun -n 2 -J direct true
sleep 7
sacct --format=JOBID,jobNAME,Partition,NNODES,ntasks,STATE
sacct --noheader --parsable2 --allocations --format=jobid,user,account,qos,timelimit
sacct --brief --jobs 1.0
