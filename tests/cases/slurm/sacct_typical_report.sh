sbatch -Q -J report -N 2 -n 2 -t 10 --mem=1G --wrap 'srun sleep 1'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -j 1 --format=User,JobID,Jobname,partition,state,time,start,end,elapsed,nnodes,ncpus,nodelist
