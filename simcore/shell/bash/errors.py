"""What cuts an instruction short."""

from simcore.shell.command import Again, Task, Wait


class ShellError(Exception):
    """Reported, and the rest of the command line is dropped. A `fatal` one ends a script."""

    def __init__(self, message: str, *, fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


class ExpressionError(ShellError):
    """Unlike other errors, this does not end a script under `set -e`."""


class ReadOnlyError(ShellError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: readonly variable")


class Suspend(BaseException):
    """The instruction cannot go on yet, and will be run again."""

    def __init__(self, until: Wait | Again) -> None:
        self.until = until


class ShellExit(BaseException):
    """The shell ends with this status, or its process carries on as another program."""

    def __init__(self, outcome: int | Task) -> None:
        self.outcome = outcome
