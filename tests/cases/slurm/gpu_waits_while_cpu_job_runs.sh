sbatch -Q -p gpu -N 2 --gres=gpu:2 -t 30 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu -J wants --gpus=1 -t 10 --wrap true
sbatch -Q -p gpu -J cpuonly -t 10 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %j %T %b %R'
sinfo -p gpu -o '%n %G %C %t'
scontrol show node gpu01 | grep TRES
