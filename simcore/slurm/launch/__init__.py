"""Submitting jobs and running them: sbatch, srun, salloc, scancel and the node side."""
