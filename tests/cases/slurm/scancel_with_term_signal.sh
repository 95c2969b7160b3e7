sbatch -Q --wrap 'sleep 100'
sbatch -Q -w node02 --wrap 'sleep 100'
sbatch -Q -w node03 --wrap 'sleep 100'
sleep 4
scancel -s TERM 1
scancel -s KILL 2
scancel --full -s USR2 3
sleep 8
sacct -o jobid,state,exitcode
