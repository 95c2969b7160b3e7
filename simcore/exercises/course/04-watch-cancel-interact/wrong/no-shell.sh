# must miss: interactive
srun --time={{ borrowed }} --pty probe
