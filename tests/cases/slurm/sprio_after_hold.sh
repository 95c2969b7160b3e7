sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q --wrap true
sbatch -Q --wrap true
scontrol hold 2
sleep 4
sprio -j 2,3
scontrol release 2
sleep 4
sprio --user=student --long
squeue -t PD -S i -o '%i %r'
