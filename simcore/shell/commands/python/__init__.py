"""python3, as the shell sees it. The interpreter is in `simcore.sandbox.python`."""
