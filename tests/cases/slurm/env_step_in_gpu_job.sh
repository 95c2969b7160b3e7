sbatch -W -p gpu -G 2 -n 2 --wrap 'srun -n 1 -G 1 --exact env | grep -E "^(CUDA|SLURM_(STEP_GPUS|GPUS|JOB_GPUS|NTASKS=))" | sort'
cat slurm-1.out
