"""Noticing when a piece of code writes to the database."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection

_WRITE = re.compile(r'(?:INSERT|UPDATE|DELETE)\b[^"]*"(\w+)"')


@contextmanager
def before_each_write(call: Callable[[str], object]) -> Iterator[None]:
    """Call `call(table)` before this thread writes to a table. It may raise to stop the write."""

    def watch(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if write := _WRITE.match(sql):
            call(write[1])
        return execute(sql, *rest)

    with connection.execute_wrapper(watch):
        yield
