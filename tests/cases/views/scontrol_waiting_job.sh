sbatch -Q -p gpu -N 2 --gres=gpu:2 -t 15 --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
sbatch -Q -p gpu --gpus=1 --cpus-per-task=3 --mem=4G -t 5 --wrap true
sleep 6
scontrol show job 2 | sed 's/ Scheduler=.*//'
squeue --start -o '%i %D %Y %r'
scontrol show job -d 1 | grep -E 'GRES|TRES'
