sbatch -p local -a 1-{{ 4 * rounds }} frames.slurm
sbatch -p cloud -a {{ 4 * rounds + 1 }}-{{ tasks }}%{{ needed }} frames.slurm
sleep {{ deadline + 10 * minute }}
