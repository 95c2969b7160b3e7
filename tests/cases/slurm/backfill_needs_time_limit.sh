sbatch -Q -p debug --exclusive -t 20 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -J wide -N 2 --exclusive --wrap 'sleep 100'
sbatch -Q -p debug -J nolimit --wrap 'sleep 100'
sbatch -Q -p debug -J brief -t 2 --wrap 'sleep 100'
sleep 8
squeue -S i -o '%j %T %l %R'
