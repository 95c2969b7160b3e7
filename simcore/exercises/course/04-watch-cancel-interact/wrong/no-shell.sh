# must miss: interactive
srun --pty probe
