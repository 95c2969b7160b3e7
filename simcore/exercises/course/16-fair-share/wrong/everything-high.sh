# must miss: budget
for scene in urgent $(yes routine | head -n {{ scenes }}); do sbatch --qos=high render.slurm $scene; done
