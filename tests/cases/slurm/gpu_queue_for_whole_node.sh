sbatch -Q -p gpu --gres=gpu:1 -t 10 --wrap 'sleep 100'
sleep 2
sbatch -Q -p gpu --gres=gpu:2 -t 10 --wrap 'sleep 100'
sleep 2
sbatch -Q -p gpu --gres=gpu:2 -t 10 --wrap 'sleep 100'
sbatch -Q -p gpu --gres=gpu:1 -t 60 --wrap 'sleep 100'
sleep 7
squeue -S i -o '%i %T %b %R'
sacct -X -P -o jobid,state,reqtres,alloctres
