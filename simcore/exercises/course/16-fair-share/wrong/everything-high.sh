# must miss: budget
for scene in urgent routine routine routine routine; do sbatch --qos=high render.slurm $scene; done
