sbatch -W -a 1,5,6 --wrap 'printenv SLURM_ARRAY_TASK_STEP SLURM_ARRAY_TASK_COUNT'
sbatch -W -a 7 --wrap 'printenv SLURM_ARRAY_TASK_STEP SLURM_ARRAY_TASK_COUNT SLURM_JOB_ID'
cat slurm-1_5.out slurm-4_7.out
