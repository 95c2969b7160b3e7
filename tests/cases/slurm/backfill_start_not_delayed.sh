sbatch -Q -N 4 --exclusive -t 15 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -J big -N 6 --exclusive -t 15 --wrap true
sbatch -Q -J filler -N 4 --exclusive -t 10 --wrap 'sleep 100'
sleep 8
squeue -S i -o '%j %T %R %Y'
