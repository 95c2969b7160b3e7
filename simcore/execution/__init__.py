"""Running jobs: allocations, steps, tasks, signals and usage, for any scheduler's front end."""
