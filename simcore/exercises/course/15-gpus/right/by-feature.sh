srun -p {{ site.gpu_partition }} --gpus={{ site.small_gpu.type }}:1 --time=2 nvidia-smi
srun -p {{ site.gpu_partition }} --gpus={{ site.large_gpu.type }}:1 --time=2 nvidia-smi
sbatch --gres=gpu:1 -C {{ card }} train.slurm
