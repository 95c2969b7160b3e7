for i in 1 2; do sbatch -Q -J run$i --wrap 'sleep 100'; done; sleep 4; scancel --name=run1; sleep 8; squeue --me -o '%i %j %T'; sacct -X -o jobid,jobname,state%20
