"""The controller, which owns the state of every job and node."""
