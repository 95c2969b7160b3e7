salloc -p gpu --gres=gpu:1 -t 5 srun printenv CUDA_VISIBLE_DEVICES
salloc -p gpu --gpus-per-node=2 -N 2 bash -c 'env | grep -E "^SLURM_(GPUS|JOB_NUM|TRES)" | sort'
salloc --no-shell -J held; sleep 1; squeue -h -o '%j %T'; scancel -n held
