srun --gres=gpu:1 hostname; echo "status $?"
srun --gres=foo:1 hostname; echo "status $?"
srun -p gpu --gres=gpu:2 -n 2 printenv CUDA_VISIBLE_DEVICES
srun -p gpu printenv CUDA_VISIBLE_DEVICES; echo "status $?"
salloc --gres=foo true; echo "status $?"
