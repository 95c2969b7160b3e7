"""What the lab and the sandbox both know about the compiler: its target and its file formats."""
