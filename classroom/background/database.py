"""Sharing a commit, and getting over a database that has restarted or filled its disk."""

import errno
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction

DATABASE_TROUBLE = (InterfaceError, OperationalError)

logger = logging.getLogger(__name__)


def is_disk_full(error: Exception) -> bool:
    # PostgreSQL passes on the system's words, and SQLite has its own.
    return os.strerror(errno.ENOSPC) in str(error) or "disk is full" in str(error)


@contextmanager
def one_commit() -> Iterator[None]:
    """Make the block's transactions into one, and raise if any of them has failed.

    SQLite is left out, since there it would keep every other writer waiting.
    """
    if connection.vendor == "sqlite":
        yield
        return
    with transaction.atomic():
        yield
        if transaction.get_rollback():
            raise transaction.TransactionManagementError("a part of the transaction has failed")


def forget_dead_connection() -> None:
    """Drop this thread's connection if the database has restarted while the thread was idle."""
    if connection.connection and not connection.is_usable():
        connection.close()


def recover(error: Exception) -> None:
    """Log the trouble, and make this thread's next query connect afresh."""
    logger.error("The database failed: %s", error)
    connection.close()
    # After a restart every idle connection is dead, and requests would find them one by one.
    if pool := getattr(connection, "pool", None):
        pool.check()
