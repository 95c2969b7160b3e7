sbatch -Q -N 1 -n 8 --overcommit --wrap 'echo "$SLURM_NTASKS $SLURM_CPUS_ON_NODE"; sleep 100'
sleep 2
sbatch -Q --oversubscribe -n 4 --wrap 'sleep 100'
sleep 4
squeue -S i -o '%i %C %h %N'
cat slurm-1.out
sbatch --exclusive --oversubscribe -H --wrap true; echo "status $?"
