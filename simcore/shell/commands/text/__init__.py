"""Commands that read, filter and make text."""
