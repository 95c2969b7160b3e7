"""The subcommands, a family in each module. `command.py` lists them."""
