sbatch -Q -J mixed -n 1 : -p gpu --gres=gpu:1 --wrap 'sleep 100'
sleep 10
scontrol show job 1 | grep -E 'JobId|Partition|TRES'
squeue -j 1+1 -h -o '%i %P'
sacct -X -o jobid,jobidraw,partition,state
