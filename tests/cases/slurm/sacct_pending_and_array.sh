sbatch -Q -p debug --exclusive --array=1-5 -t 5 --wrap 'sleep 100'
sleep 10
sacct
sacct -X -s PD -o jobid,state,reqcpus,timelimit
