sbatch -Q -p debug,gpu -H --wrap true
sbatch -Q -p gpu,debug --wrap true
sleep 9
sacct -j 1,2 -o jobid,partition,state,nodelist
sacct -r gpu -X -n -o jobid
