# must miss: cheap
sbatch -a 1-{{ 4 * rounds }} frames.slurm
sbatch -p {{ site.cloud_partition }} -a {{ 4 * rounds + 1 }}-{{ tasks }} frames.slurm; sleep 7h
