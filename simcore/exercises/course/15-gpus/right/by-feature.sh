srun -p gpu --gpus=t4:1 --time=2 nvidia-smi
srun -p gpu --gpus=a100:1 --time=2 nvidia-smi
sbatch --gres=gpu:1 -C {{ card }} train.slurm
