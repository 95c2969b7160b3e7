"""Checks values from a Python caller by the same rules as values from a file."""

from typing import Any, TypeVar

import msgspec

from simcore.errors import InputError

T = TypeVar("T")


def checked(value: object, kind: type[T], name: str) -> T:
    """The value as exactly `kind`, which compiled code insists on: 2.0 and NumPy's 2 become 2."""
    try:
        return msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), kind, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"{name}: {error}") from None


def _plain(value: Any) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be used here")
    return value.tolist()
