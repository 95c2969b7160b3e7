sbatch --wait --array=7 -N 2 --wrap 'env | grep ^SLURM | grep -v PRIO | sort'
cat slurm-1_7.out
