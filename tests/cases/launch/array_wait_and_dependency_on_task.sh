first=$(sbatch --parsable -a 1-3 --wrap 'sleep $((SLURM_ARRAY_TASK_ID * 5))')
sbatch -W -d afterok:${first}_1 --wrap "squeue -h -j $first -S i -o '%i %T'"
cat slurm-[2-9].out
