sbatch -Q -p debug -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -n 6 -J queued --wrap true
sbatch -Q -d afterok:1 -J after --wrap true
sleep 8
sacct -X -o jobid,jobname,state,ncpus,nnodes,nodelist,start,end,reqtres%35
sacct -s PD -n -o jobid
sacct -s R -X -n -o jobid
sacct -j 3 -o jobid,state,reason,eligible
