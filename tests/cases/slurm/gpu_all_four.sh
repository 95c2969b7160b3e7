sbatch -Q -p gpu -N 2 --gpus-per-node=2 --ntasks-per-node=1 --wrap 'srun -l printenv CUDA_VISIBLE_DEVICES SLURM_GPUS_ON_NODE | sort; sleep 100'
sleep 9
cat slurm-1.out
squeue -O numnodes:6,tres-per-node:14,tres-alloc:60
sacct -X -n -P -o reqtres
