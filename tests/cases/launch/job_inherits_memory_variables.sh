SLURM_MEM_PER_CPU=100 sbatch -Q -W -o out --mem=200 --wrap 'env | grep SLURM_MEM | sort; srun true; srun --mem=100 echo ran'
cat out
