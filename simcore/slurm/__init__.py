"""Slurm's front end: its commands, variables, labels, messages and advice."""

RELEASE = "26.05.5"
VERSION = f"slurm-wlm {RELEASE}"
