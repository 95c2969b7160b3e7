answer usage {{ heavy_hours }}
answer first {{ light }}
for account in genomics optics genomics optics; do sbatch -A $account render.slurm routine; done
sbatch --qos=high render.slurm urgent
