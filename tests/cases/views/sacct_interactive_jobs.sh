srun -n 2 true
sleep 2
salloc -Q -N 1 srun true
sleep 2
srun false
sleep 7
sacct
sacct -X -P -o jobid,submitline,workdir
