"""The bc calculator."""
