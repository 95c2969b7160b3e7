# must miss: fan_out
sbatch --wait stage.slurm ./prepare
for n in {1..{{ branches }}} {{ failing }}; do sbatch --wait stage.slurm ./simulate $n; done
sbatch stage.slurm ./merge
