sbatch -Q -H -N 2 -n 6 --wrap true
sbatch -Q -p debug -c 2 --begin=now+1hour --wrap true
sleep 7
sacct -j 1,2 -o jobid,cputime,cputimeraw,totalcpu,elapsed,ncpus,nnodes,timelimit,eligible,start
sacct -j 1,2 -P -o jobid,priority,reqmem,reqtres,reason,maxrss,avecpu
