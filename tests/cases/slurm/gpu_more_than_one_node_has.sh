sbatch -p gpu -N 3 --gres=gpu:1 --wrap true; echo "status $?"
sbatch -p gpu -n 5 --gpus-per-task=1 --wrap true; echo "status $?"
sbatch -p debug --gpus-per-node=1 --wrap true; echo "status $?"
sbatch -p gpu --gres=gpu:1 --mem=64G --wrap true; echo "status $?"
sleep 4
squeue -o '%i %D %r'
