"""slurm.conf: the reader, the ways that Slurm spells values, and the built-in clusters."""
