"""Reads the output of a site's sacct as a workload."""
