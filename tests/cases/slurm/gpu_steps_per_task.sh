sbatch -Q -W -p gpu -N 1 -n 2 --gpus-per-task=1 --wrap 'srun -l printenv SLURM_GPUS_ON_NODE | sort; echo $CUDA_VISIBLE_DEVICES $SLURM_GPUS_ON_NODE'; cat slurm-1.out
