# must miss: cheap
sbatch -p {{ site.cloud_partition }} -a 1-{{ tasks }} frames.slurm; sleep 4h
