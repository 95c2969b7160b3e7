"""Slurm's commands: they parse, call the controller and format its answers."""
