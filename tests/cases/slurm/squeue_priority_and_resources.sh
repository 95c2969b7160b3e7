sbatch -Q -p debug -n 8 -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -n 8 -t 10 --wrap true
sbatch -Q -p debug -n 8 -t 10 --wrap true
sbatch -Q -p debug -n 8 -t 10 --wrap true
sleep 7
squeue
squeue -t PD -S -Q,i -o '%i %Q %r'
