sbatch -Q -c 4 --wrap 'sleep 100'
sbatch -Q -N 2 --mem=3000 -w 'node[03-04]' --wrap 'sleep 100'
sbatch -Q --exclusive -w node06 --wrap 'sleep 100'
sleep 5
squeue -S i -O jobid:6,minmemory:12,tres-alloc:45
sinfo -N -p batch -O nodelist:8,allocmem:10,statecompact:8
