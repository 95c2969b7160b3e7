prepare=$(sbatch --parsable stage.slurm ./prepare)
for n in {1..{{ branches }}}; do all+=:$(sbatch --parsable -d afterok:$prepare stage.slurm ./simulate $n); done
merge=$(sbatch --parsable -d afterok$all stage.slurm ./merge)
sbatch -d afterany:$merge stage.slurm ./cleanup
sbatch --wait -d afterany$all --wrap true
scancel $merge
again=$(sbatch --parsable stage.slurm ./simulate {{ failing }})
sbatch -d afterok:$again stage.slurm ./merge
