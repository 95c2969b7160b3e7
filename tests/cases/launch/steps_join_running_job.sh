sbatch -n 2 --wrap 'sleep 100'
sleep 4
srun --jobid=1 hostname
srun --jobid=1 --overlap -n 1 printenv SLURM_JOB_ID SLURM_STEP_ID
squeue -s -h -o %i
