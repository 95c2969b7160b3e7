"""python3: a subset of Python, run by pydantic-monty in its own processes."""
