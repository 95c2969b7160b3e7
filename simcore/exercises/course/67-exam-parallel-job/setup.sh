sbatch --quiet --wait solve.slurm
