"""The simulator's commands: with the sandbox, the only part that touches the host."""
