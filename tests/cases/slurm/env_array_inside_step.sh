sbatch --wait --array=4 -n 2 --wrap 'srun -l printenv SLURM_ARRAY_TASK_ID SLURM_ARRAY_JOB_ID SLURM_JOB_ID | sort'
cat slurm-1_4.out
