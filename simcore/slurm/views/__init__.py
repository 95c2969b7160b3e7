"""The Slurm commands that show the cluster, and change jobs that are already submitted."""
