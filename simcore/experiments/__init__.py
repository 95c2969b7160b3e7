"""Replays and sweeps as a library, for the command line, for Python and for the service."""
