sbatch -Q --wait -p gpu -c 8 --wrap 'echo "[$CUDA_VISIBLE_DEVICES]"; srun --gres=gpu:1 hostname; echo "status $?"'
cat slurm-1.out
