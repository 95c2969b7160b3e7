"""The bash language: a parser, a compiler, and a machine whose state is plain data."""
