sbatch -p {{ site.cloud_partition }} -a 1-{{ in_cloud }}%{{ needed + 1 }} frames.slurm
sbatch -a {{ in_cloud + 1 }}-{{ tasks }} frames.slurm
sleep 7h
