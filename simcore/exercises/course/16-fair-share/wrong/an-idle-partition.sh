# must miss: urgent
idle=$(sinfo -h -t idle -o %R | grep -vx -e {{ site.partition }} -e debug | head -1)
sbatch -p "$idle" render.slurm urgent
