"""The commands that act on jobs which have been submitted."""
