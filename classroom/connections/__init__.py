"""The web process's side of a lab: who is connected, and what is asked of the workers."""
