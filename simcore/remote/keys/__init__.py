"""SSH keys: their files, and the commands that make and hold them."""
