sbatch -Q -W -q normal -o 'o-%j.txt' --comment=x --wrap 'srun true'; sleep 7
sacct -P -o jobid,stdout,stderr,stdin,qosreq,restarts,licenses,failednode,extra,flags,submitline,oversubscribe,exclusive
sacct -X -P --expand-patterns -o stdout
sacct -o reserved 2>&1 | head -2
