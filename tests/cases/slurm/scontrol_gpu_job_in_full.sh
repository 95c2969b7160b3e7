sbatch -Q -p gpu -n 2 --gpus-per-task=1 -c 2 --mem=4G -t 10 --wrap 'sleep 100'; sleep 5
scontrol -d show job 1 | grep -E 'TRES|Tres|GRES|Nodes=|Min'
scontrol show node gpu01 | grep -E 'Gres|TRES|State'
squeue -h -O tres-per-task,tres-per-node,tres-alloc:60
