"""What nodes do with a job, behind the narrow interface that the engine calls."""
