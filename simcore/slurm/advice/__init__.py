"""Why a job waits and what went wrong with it, in terms of Slurm's options."""
