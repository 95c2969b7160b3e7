sbatch -W -n 2 -J outer --wrap 'sbatch -W -o inner.txt --wrap "echo \$SLURM_JOB_ID \$SLURM_JOB_NAME \$SLURM_NTASKS \$SLURM_TASKS_PER_NODE"'
cat slurm-1.out inner.txt
