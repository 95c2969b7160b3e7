sbatch -Q -H -a 1-3 --wrap true; sleep 7
sacct -X -n -j 1 -o jobid,state
sacct -X -n -j 1 --array -o jobid,state
