sbatch -t {{ gap_minutes }} batch.slurm
answer longest {{ hms(gap_minutes * minute) }}
