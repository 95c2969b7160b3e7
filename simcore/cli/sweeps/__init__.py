"""Grids of replays: what to run, running it, and the table of what came out."""
