sbatch -Q -p gpu -N 2 --exclusive --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu --wrap true
sbatch -Q -p gpu -a 1-3 --nice --wrap true
sleep 5
sprio --long --jobs=2,3
sprio --weights --noheader
sprio --format='%.8i %.8u %.10Y %.6A'
sprio --norm
squeue -t PD -O jobid:6,prioritylong:10,nice:6
