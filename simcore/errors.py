"""The error that every interface shows to its user as it stands."""


class InputError(Exception):
    """A file, option or request is wrong. The message names the place and the cause."""
