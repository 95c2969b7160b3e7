"""The software on the cluster: simulated applications, MPI launchers and modules."""
