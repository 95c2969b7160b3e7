"""Work that happens after a request, on the bulk queue."""

from collections.abc import Callable
from typing import ParamSpec

from django.db import transaction

P = ParamSpec("P")


def in_background(function: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
    """Call a module-level function with JSON arguments, once the open transaction commits.

    The call survives any crash, so it may happen twice: make it safe to repeat.
    """
    transaction.on_commit(lambda: function(*args, **kwargs))
