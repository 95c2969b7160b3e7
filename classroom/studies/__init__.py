"""Replays on the service: traces that instructors upload, and sweeps on the workers."""
