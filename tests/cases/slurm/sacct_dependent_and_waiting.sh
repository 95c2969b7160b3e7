sbatch -Q -J first --wrap 'sleep 100'
sbatch -Q -J second -d afterok:1 -n 4 --wrap true
sbatch -Q -J third --begin=now+1hour -N 2 --wrap true
sleep 9
sacct -X
sacct -j 1,2,3 -X -o jobid,state,start,nnodes,ncpus,nodelist,reason
