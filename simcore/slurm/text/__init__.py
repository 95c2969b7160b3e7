"""Slurm's spelling of times, sizes and job ids, shared by all of its commands."""
