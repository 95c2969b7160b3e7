sbatch -Q -N 7 --exclusive -t 30 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -J wide -N 8 --exclusive -t 30 --wrap 'sleep 100'
sbatch -Q -J long -t 90 --wrap 'sleep 100'
sleep 6
squeue -S i -o '%j %T %R'
scancel 2
sleep 7
squeue -S i -o '%j %T %R'
