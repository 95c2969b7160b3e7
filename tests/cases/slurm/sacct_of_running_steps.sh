sbatch -Q -n 2 -t 15 --wrap 'srun true; srun sleep 100'
sleep 10
sacct -j 1 -o jobid,state,start,end,timelimit,ntasks
sacct -s RUNNING -n -o jobid
sacct -j 1.0,1.batch -b
