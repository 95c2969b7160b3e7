"""Getting over a database that has restarted or filled its disk."""

import logging

from django.db import InterfaceError, OperationalError, connection

DATABASE_TROUBLE = (InterfaceError, OperationalError)

logger = logging.getLogger(__name__)


def recover(error: Exception) -> None:
    """Log the trouble, and make this thread's next query connect afresh."""
    logger.error("The database failed: %s", error)
    connection.close()
    # After a restart every idle connection is dead, and requests would find them one by one.
    if pool := getattr(connection, "pool", None):
        pool.check()
