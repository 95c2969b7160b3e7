sbatch -Q --wrap 'sleep 3'
sbatch -Q -d afterok:1 --wrap true
sbatch -Q -H --wrap true
sbatch -Q --begin=now+4 --wrap true
sbatch -Q -H --wrap true
sbatch -Q -d afternotok:1 --wrap true
sbatch -Q -p debug -t 60 --wrap true
sleep 8
scontrol release 3; scancel 5 7
sleep 10
sacct -X -j 1,2,3,4,5,6,7 -o jobid,state,reason
