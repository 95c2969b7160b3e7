prepare=$(sbatch --parsable stage.slurm ./prepare)
array=$(sbatch --parsable -t 90 -d afterok:$prepare -a 1-{{ branches }} --wrap './simulate $SLURM_ARRAY_TASK_ID')
merge=$(sbatch --parsable -d afterok:$array stage.slurm ./merge)
sbatch -d afterany:$merge stage.slurm ./cleanup
sbatch --wait -d afterany:$array --wrap true
again=$(sbatch --parsable stage.slurm ./simulate {{ failing }})
scontrol update job $merge dependency=afterok:$again
