"""The simulated operating system: file system, processes, bash and everyday commands."""
