# must miss: on_time
sbatch -a 1-{{ tasks }} frames.slurm; sleep 13h
