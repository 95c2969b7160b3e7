sbatch -Q -p debug -N 2 --mem=7500 -t 10 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p debug -J default -t 5 --wrap 'sleep 100'
sbatch -Q -p debug -J small --mem=400 -t 5 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%j %T %m %R'
sinfo -p debug -o '%N %t %C'
