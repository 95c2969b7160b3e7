sbatch -W -n 2 -c 2 --mem-per-cpu=500 --wrap 'env | grep -E "^SLURM_(MEM|CPUS|NTASKS|JOB_CPUS|TASKS)" | sort'
cat slurm-1.out
