"""The editors that run in the terminal, and what they share."""
