answer usage {{ heavy_hours }}
answer first {{ light }}
sbatch -A genomics render.slurm routine
for n in {2..{{ scenes }}}; do sbatch -A optics render.slurm routine; done
sbatch --qos=high render.slurm urgent
