sbatch -Q -N 5 --exclusive -t 30 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -J wide -N 7 --exclusive -t 30 --wrap 'sleep 100'
sbatch -Q -J two -N 2 --exclusive -t 120 --wrap 'sleep 100'
sbatch -Q -J one -N 1 --exclusive -t 120 --wrap 'sleep 100'
sleep 8
squeue -S i -o '%j %T %R'
