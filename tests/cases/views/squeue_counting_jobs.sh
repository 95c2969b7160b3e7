sbatch -Q -a 1-12 -c 4 -J tiles --wrap 'sleep 100'
sbatch -Q -p gpu -J model --gpus-per-node=1 --wrap 'sleep 100'
sleep 8
squeue -h -r -u $USER -o %T | sort | uniq -c
squeue --me -t PD
squeue --me -t running -n model -O jobid:6,tres-alloc:60,batchhost
squeue -w node03 -h -o '%K %N'
