sbatch -p {{ site.partition }} -a 1-{{ 4 * rounds }} frames.slurm
sbatch -p {{ site.cloud_partition }} -a {{ 4 * rounds + 1 }}-{{ tasks }}%{{ needed }} frames.slurm
sleep {{ deadline + 10 * minute }}
