"""Subcommands of `batchlab` that need Django."""
