class MailError(Exception):
    """The mail server cannot be reached, or it refused a message."""
