sbatch -Q --wrap 'sleep 100'
sbatch -Q -p debug -t 60 --wrap true
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sleep 2
scancel 1 2
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct
sacct -X -o jobid,state%20,nodelist,start,alloccpus,nnodes
sacct -X -n -P -s CA -S today -E now -o jobid,state
