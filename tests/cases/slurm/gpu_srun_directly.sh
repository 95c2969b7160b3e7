srun -p gpu --gres=gpu:2 -n 2 -l printenv CUDA_VISIBLE_DEVICES | sort
sleep 2
srun -p gpu -N 2 --gpus=2 -l bash -c 'echo $SLURMD_NODENAME $CUDA_VISIBLE_DEVICES' | sort
sleep 2
srun --gpus=1 hostname; echo "status $?"
srun -p gpu printenv CUDA_VISIBLE_DEVICES; echo "status $?"
