"""A class at work on the real stack. See `python -m benchmarks.classroom --help`."""
