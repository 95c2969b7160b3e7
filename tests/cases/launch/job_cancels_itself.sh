sbatch -W --wrap 'echo before; scancel $SLURM_JOB_ID; sleep 30; echo after'; echo "status $?"
cat slurm-1.out
sleep 7
sacct -b
