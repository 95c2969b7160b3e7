sbatch -Q -p debug -N 2 -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug --exclusive -t 5 --wrap true
sbatch -Q -t 5 --wrap 'sleep 100'
sbatch -Q -t 60 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %P %T %C %R'
