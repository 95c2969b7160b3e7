"""Telling a failure of the mail server from other errors."""

from collections.abc import Iterator
from contextlib import contextmanager


class MailError(Exception):
    """The mail server cannot be reached, or it refused a message."""


@contextmanager
def sending_mail() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # This includes every error of smtplib.
        raise MailError(error) from error
