sbatch -Q -N 8 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -w node03 --wrap true
sbatch -Q -C amd --wrap true
sbatch -Q -p debug --wrap true
sbatch -Q -p gpu -t 13:00:00 --wrap true
sbatch -Q -p gpu -H --begin=now+1hour --wrap true
sleep 6
squeue -t PD -S i -o '%i %P %R'
