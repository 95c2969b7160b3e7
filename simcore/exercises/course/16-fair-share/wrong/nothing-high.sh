# must miss: urgent
sbatch -A {{ light }} render.slurm urgent
