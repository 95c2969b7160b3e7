"""The host's side of CPython. The Python code that runs inside it is in `sandbox/python`."""
