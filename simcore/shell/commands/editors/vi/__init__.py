"""vi, with the defaults of Vim."""
