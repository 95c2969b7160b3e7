sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug,batch -t 5 --wrap true
sbatch -Q --nice --wrap true
sleep 5
sprio
sprio -h -p debug -o '%i %r %Y'
squeue -t PD -o '%i %P %Q %y %r'
