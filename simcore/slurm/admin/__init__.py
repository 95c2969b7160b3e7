"""The accounting tools, and what an operator may change."""
