start() { sbatch --test-only -t $1 batch.slurm 2>&1 | grep -o '20[^ ]*T[^ ]*'; }
low=200 high=400 early=$(start 200)
while ((high - low > 1)); do mid=$(((low + high) / 2)); [ $(start $mid) = $early ] && low=$mid || high=$mid; done
answer longest $low min
sbatch -t {{ ceil(run_minutes) + 5 }} batch.slurm
