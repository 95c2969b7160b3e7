# must miss: once
sbatch --wait -a 1-{{ inputs }}%{{ throttle }} count.slurm
