"""One student's world: inputs in, events out, snapshots."""
