sbatch -Q -N 3 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -N 7 --wrap true
sleep 6
sinfo -l -p batch
sinfo -N -p batch -o '%N %T %C'
sinfo -s -p batch
