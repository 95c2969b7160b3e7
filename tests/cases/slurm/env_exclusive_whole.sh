sbatch --wait --exclusive -N 2 --mem=0 --wrap 'env | grep -E "^SLURM_(MEM|.*CPUS|.*TASKS|NPROCS|EXCL)" | sort'
cat slurm-1.out
