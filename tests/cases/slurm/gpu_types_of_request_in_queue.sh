sbatch -Q -H -p gpu --gres=gpu --wrap true
sbatch -Q -H -p gpu --gpus=2 --wrap true
sbatch -Q -H -p gpu --gpus-per-node=2 -N 2 --wrap true
sbatch -Q -H -p gpu --gpus-per-task=1 -n 2 --wrap true
squeue -S i -o '%i %b %D'
scontrol show job | grep -E 'TRES=|TresPer'
