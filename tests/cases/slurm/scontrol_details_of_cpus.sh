sbatch -Q -N 2 -n 5 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -c 2 --mem=300 --wrap 'sleep 100'
until [ "$(squeue -h -j 2 -o %T)" = RUNNING ]; do sleep 1; done
scontrol show job --details | grep -E 'JobId|CPU_IDs|Derived'
