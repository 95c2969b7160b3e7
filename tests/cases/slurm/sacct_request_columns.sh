sbatch -W -N 2 -n 4 --mem=2G -t 10 --wrap 'srun true'
sleep 7
sacct -o jobid,reqcpus,reqmem,reqnodes,nnodes,ntasks,timelimit,qos,user
