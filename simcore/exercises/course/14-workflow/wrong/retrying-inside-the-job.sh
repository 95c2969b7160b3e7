# must miss: recovered
prepare=$(sbatch --parsable stage.slurm ./prepare)
all=$(sbatch --parsable -t 3:00:00 -d afterok:$prepare -a 1-{{ branches }} --wrap './simulate $SLURM_ARRAY_TASK_ID || ./simulate $SLURM_ARRAY_TASK_ID')
sbatch -d afterany:$(sbatch --parsable -d afterok:$all stage.slurm ./merge) stage.slurm ./cleanup
