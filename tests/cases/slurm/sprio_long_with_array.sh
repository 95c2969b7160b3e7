sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q --array=1-4 --wrap true
sbatch -Q -N 4 --wrap true
sleep 5
sprio -l
sprio -n -j 3
sprio -p gpu
