sbatch -Q -p gpu --gres=gpu:1 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu --gpus-per-node=1 -N 2 -c 2 --wrap 'sleep 100'
until [ "$(squeue -h -j 2 -o %T)" = RUNNING ]; do sleep 1; done
scontrol -d show job | grep -E 'JobId|GRES|Tres'
scontrol -d show node gpu01 | grep Gres
