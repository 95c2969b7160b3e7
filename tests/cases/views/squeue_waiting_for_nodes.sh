sbatch -Q -N 6 --exclusive -t 20 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -N 8 -t 10 --wrap true
sleep 6
squeue -t PD -o '%i %D %C %Y %r'
sinfo -p batch
scontrol show job 2 | grep -E 'NodeList|NumNodes|TRES'
scontrol show node node08 | grep State
