"""Which job starts next, and where: priority, placement and one file for each policy."""
