"""A simulated Slurm cluster with a shell. It imports no Django and reads no wall clock."""
