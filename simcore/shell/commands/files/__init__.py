"""Commands that list, make, move and pack files."""
