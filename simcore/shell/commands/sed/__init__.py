"""sed: `script` parses a script into a flat list of instructions, and `command` runs them."""
