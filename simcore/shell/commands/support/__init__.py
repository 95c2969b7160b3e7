"""What the everyday commands have in common."""
