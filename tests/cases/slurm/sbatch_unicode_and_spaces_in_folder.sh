mkdir 'my runs'; cd 'my runs'
sbatch -Q --wait -J résumé --wrap 'echo "$SLURM_JOB_NAME in $SLURM_SUBMIT_DIR"'
cat slurm-1.out
scontrol show job 1 | grep -E 'WorkDir|StdOut'
