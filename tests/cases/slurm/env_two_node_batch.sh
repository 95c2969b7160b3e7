sbatch --wait -N 2 --ntasks-per-node=2 --mem=1G -J two --wrap 'srun -r 1 -N 1 -n 1 env | grep -E "^SLURM" | grep -vE "PRIO|PORT|IPADDR|COMM_HOST" | sort'
cat slurm-1.out
