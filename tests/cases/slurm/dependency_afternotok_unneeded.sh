sbatch -Q --wrap 'sleep 2'
sbatch -Q -J onfailure -d afternotok:1 --wrap true
sleep 10
squeue -l
sacct -j 2 -o jobid,state,reason%30
scancel 2
squeue -h
