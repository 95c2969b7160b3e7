sbatch -W -N 2 -n 4 --ntasks-per-node=2 --wrap 'srun bash -c "[ \$SLURM_PROCID = 3 ] && env | grep ^SLURM | grep -vE \"PRIO|PORT|ADDR|COMM_HOST\" | sort; true"'
cat slurm-1.out
