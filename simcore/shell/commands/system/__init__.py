"""Commands that describe the user, the host and its processes."""
