# must miss: interactive
probe
srun --pty bash
exit
