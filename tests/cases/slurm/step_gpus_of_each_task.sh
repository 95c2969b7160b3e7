srun -p gpu -n 2 --gpus-per-task=1 -l bash -c 'echo $CUDA_VISIBLE_DEVICES $SLURM_STEP_GPUS $SLURM_GPUS_ON_NODE' | sort
srun -p gpu -n 2 --gres=gpu:2 --gpu-bind=single:1 -l bash -c 'echo $CUDA_VISIBLE_DEVICES $SLURM_STEP_GPUS $SLURM_GPUS_ON_NODE' | sort
