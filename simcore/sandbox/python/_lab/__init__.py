"""Runs inside the sandbox, where it makes CPython for WASI behave as on the lab's Linux.

The simulator never imports it. `image.prepare` runs once, and `main.main` in every process.
"""
