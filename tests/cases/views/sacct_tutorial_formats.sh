sbatch -Q -J analysis -c 2 --mem=1G -t 10 --wrap 'srun -c 2 true'
while [ -n "$(squeue -h)" ]; do sleep 1; done
sleep 7
sacct -j 1 --format=JobID,JobName,Partition,AllocCPUS,State,ExitCode,Elapsed,Timelimit
sacct -j 1 -o JobID,ReqMem,ReqCPUS,AllocNodes,AllocTRES%40 --units=G
sacct -j 1 -o jobid,user,account,nodelist%12,submitline%60
sacct -j 1.batch -o jobid,state
sacct -j 1 --format=jobid,alloc,stat,exit,part,node,time
