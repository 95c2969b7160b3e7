sbatch assemble.slurm
sbatch -J {{ job_name }} --mem={{ ceil(1.2 * peak_mb) }}M --time={{ ceil(1.2 * minutes) }} assemble.slurm
answer peak {{ round(peak_mb / GB, 1) }}
