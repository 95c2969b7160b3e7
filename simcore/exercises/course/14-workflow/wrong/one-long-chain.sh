# must miss: fan_out
last=$(sbatch --parsable stage.slurm ./prepare)
for n in {1..{{ branches }}}; do last=$(sbatch --parsable -d afterany:$last stage.slurm ./simulate $n); done
