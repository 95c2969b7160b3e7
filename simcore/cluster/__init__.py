"""What a cluster is made of, and the jobs that run on it: plain data."""
