sbatch -Q -N 3 --wait --wrap 'scontrol show hostnames; scontrol show hostnames $SLURM_JOB_NODELIST | head -n 1; scontrol show job $SLURM_JOB_ID | grep -E "NumNodes|JobState"; squeue -h -j $SLURM_JOB_ID -o %N'
cat slurm-1.out
