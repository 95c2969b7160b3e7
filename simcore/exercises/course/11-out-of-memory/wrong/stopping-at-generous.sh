# must miss: snug
sbatch assemble.slurm
sbatch --mem=120G --time={{ ceil(1.2 * minutes) }} assemble.slurm
answer peak {{ round(peak_mb / GB, 1) }}
