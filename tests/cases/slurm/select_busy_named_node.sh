sbatch -Q -w node04 -n 4 -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -w node04 --wrap true
sbatch -Q -x 'node[01-03]' --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %T %n %x %R'
