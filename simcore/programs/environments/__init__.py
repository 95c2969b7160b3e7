"""Software environments: `module`, `conda`, `venv` and `pip`.

All of their state is in environment variables and files, so a job inherits it as it really would.
"""
