# must miss: cheap
sbatch -p cloud -a 1-{{ tasks }} frames.slurm; sleep 4h
