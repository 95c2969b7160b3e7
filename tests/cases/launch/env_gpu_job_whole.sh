sbatch -W -p gpu --gres=gpu:2 -c 4 --mem=8G -t 10 --wrap 'env | grep -E "GPU|CUDA|MEM|CPUS" | sort; echo; srun env | grep -E "GPU|CUDA|MEM|CPUS" | sort'
cat slurm-1.out
