sbatch -Q -n 2 --wrap 'srun sleep 100'
sbatch -Q -p debug -N 3 --wrap true
sleep 5
scancel 1 2
sleep 8
sacct -o jobid,state%20,exitcode,derivedexitcode,alloccpus,nodelist
sacct -X -P -o jobid,state,start,end,reason
