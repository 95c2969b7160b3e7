"""The commands that bash runs itself."""

from importlib import import_module

_MODULES = (
    "control", "declaring", "folders", "job_control", "lookup", "options", "output", "reading",
    "testing",
)  # fmt: skip


def load_builtins() -> None:
    """Fill `table.BUILTINS`. They use the interpreter, which in turn needs only the table."""
    for name in _MODULES:
        import_module(f"{__name__}.{name}")
