"""Slurm's front end: its commands, variables, labels, messages and advice."""

RELEASE = "22.05.8"
VERSION = f"slurm-wlm {RELEASE}"
