sbatch -Q -W -n 4 -c 1 --wrap 'for i in 1 2 3 4; do srun -n 1 sleep 4 & done; sleep 2; squeue -s -h -o %i | sort; wait'; cat slurm-1.out
