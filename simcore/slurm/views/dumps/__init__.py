"""--json and --yaml, in the layout of Slurm's data_parser/v0.0.45."""
