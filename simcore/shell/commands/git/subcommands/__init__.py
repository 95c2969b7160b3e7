"""The subcommands. Each is the function of its name, in the module that `names` gives."""
