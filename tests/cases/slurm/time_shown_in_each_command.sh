for limit in 59 60 1-0:0:1; do sbatch -Q -H -t $limit --wrap true; done
squeue -S i -l
scontrol show job | grep -o 'TimeLimit=[^ ]*'
sleep 7
sacct -j 1,2,3 -o jobid,timelimit
