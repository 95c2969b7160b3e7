sbatch -Q -p gpu --gres=gpu:2 -c 4 --mem=8G --wrap 'sleep 100'
until [ "$(squeue -h -j 1 -o %T)" = RUNNING ]; do sleep 1; done
scontrol show job -d 1 | sed 's/ Scheduler=.*//'
